/* Finding stepwatch's own files, wherever it was installed or moved to. */
#ifndef STW_INSTALLED_H
#define STW_INSTALLED_H

/* The absolute path of a module in the package's library directory, to free, or NULL. */
char *installed_module(const char *name);

#endif
