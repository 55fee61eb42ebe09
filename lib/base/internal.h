/* Compiler hints that the library and the command share. */
#ifndef STW_INTERNAL_H
#define STW_INTERNAL_H

#define STW_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define STW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define STW_INLINE static inline __attribute__((always_inline))
#define STW_NOINLINE __attribute__((noinline))
#define STW_PRINTF(text, first) __attribute__((format(STW_PRINTF_DIALECT, text, first)))
#define STW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#endif
