#ifndef STW_DEMANGLE_H
#define STW_DEMANGLE_H

/* The C++ declaration behind a symbol, to free. NULL if it is not mangled, or if the C++ library,
 * which is loaded at first need, is not installed. */
char *stw_demangle(const char *symbol);

#endif
