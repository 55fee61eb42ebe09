/* Settings of this process that POSIX lacks. linux/self.c or generic/self.c implements them. */
#ifndef STW_SELF_H
#define STW_SELF_H

#include <stdint.h>

/* Makes this process the parent of any descendant whose own parent ends. */
void self_adopt_orphans(void);

/* Sets the name under which ps and pkill find this process. */
void self_set_name(const char *name);

/* The CPU time of a child that has ended and has not been waited for, without its children's, and
 * how long its first thread waited for a core. Each stays as it is if it cannot be read. */
void self_read_zombie(int pid, int64_t *cpu_ns, int64_t *wait_ns);

/* How long this process has waited for a core since it last asked; 0 if that cannot be read. */
int64_t self_take_core_wait(void);

#endif
