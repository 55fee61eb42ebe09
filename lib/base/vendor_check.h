/* For comparing our declarations with a vendor's headers, at compile time. */
#ifndef STW_VENDOR_CHECK_H
#define STW_VENDOR_CHECK_H

#define STW_SPELLING(...) #__VA_ARGS__

#define STW_CHECK_CONSTANT(name, value) _Static_assert((name) == (value), #name " differs");

#define STW_CHECK_TYPE(ours, theirs)                                                               \
    _Static_assert(__builtin_types_compatible_p(ours, theirs), #theirs " differs");

#endif
