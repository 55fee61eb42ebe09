/* The types behind os.h on Windows. They are spelt out, to keep <windows.h> from shared code. */
#ifndef STW_OS_WINDOWS_H
#define STW_OS_WINDOWS_H

#include <stdint.h>

#define STW_OS_SEPARATORS "/\\"
#define STW_OS_REPLACES_OPEN_FILES false
#define STW_LEAVE_NOTE(name, data)

typedef void *stw_os_once_flag; /* an INIT_ONCE */
#define STW_OS_ONCE_INIT NULL

typedef struct {
    void *lock; /* an SRWLOCK */
} stw_os_mutex;
#define STW_OS_MUTEX_INIT                                                                          \
    {                                                                                              \
        NULL                                                                                       \
    }

/* GCC emulates _Thread_local here: each access is a call, and the storage is freed before a thread
 * or the process has ended its regions. So this uses the loader's own, as other compilers do. */
#if defined __x86_64__ && !defined __clang__
extern unsigned long _tls_index;
extern char *_tls_start;

static inline void *stw_windows_own(const void *pattern)
{
    char **blocks;

    __asm__("movq %%gs:0x58, %0" : "=r"(blocks));
    return blocks[_tls_index] + ((uintptr_t)pattern - (uintptr_t)&_tls_start);
}

#define STW_THREAD_LOCAL __attribute__((section(".tls$")))
#define STW_THIS_THREADS(variable) (*(__typeof__(&(variable)))stw_windows_own(&(variable)))
#else
#define STW_THREAD_LOCAL _Thread_local
#define STW_THIS_THREADS(variable) (variable)
#endif

#endif
