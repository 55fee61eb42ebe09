/* Loading shared libraries, such as GPU drivers, at run time. */
#ifndef STW_LOADER_H
#define STW_LOADER_H

#include <stdbool.h>
#include <stddef.h>

/* Loads a shared library for good. NULL if it cannot be, with the cause in `reason`. */
void *stw_library_open(const char *name, char *reason, size_t size);

/* Stores a function's address in the function pointer at `pointer`, or NULL if it is missing. */
bool stw_library_find(void *library, const char *name, void *pointer);

#endif
