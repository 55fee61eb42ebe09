/* The names under which functions are shown. */
#ifndef STW_NAMES_H
#define STW_NAMES_H

#include "base/buffer.h"

/* Puts a symbol without its version, and without the endings such as ".cold" or ".isra.0" by which
 * a compiler marks the parts and copies of one function. */
void put_plain_symbol(struct stw_buffer *out, const char *symbol);

/* How much of a C++ declaration is kept. */
enum name_detail {
    NAME_BARE,            /* ns::table::find */
    NAME_WITH_PARAMETERS, /* ns::table::find(int) const */
    NAME_WITH_TEMPLATES,  /* ns::table<char>::find */
    NAME_WITH_BOTH,
    NAME_DETAILS
};

/* Puts a demangled declaration, without its return type. */
void put_short_name(struct stw_buffer *out, const char *declaration, enum name_detail detail);

#endif
