/* Settings of this process that POSIX lacks. linux/self.c or generic/self.c implements them. */
#ifndef STW_SELF_H
#define STW_SELF_H

/* Makes this process the parent of any descendant whose own parent ends. */
void self_adopt_orphans(void);

/* Sets the name under which ps and pkill find this process. */
void self_set_name(const char *name);

#endif
