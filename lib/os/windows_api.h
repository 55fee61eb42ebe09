/* What the Windows files share. Text is UTF-8 inside stepwatch, and UTF-16 only on its way to the
 * system. Functions that fail set errno. */
#ifndef STW_OS_WINDOWS_API_H
#define STW_OS_WINDOWS_API_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"

/* Where to lock a file: far past its end, since a lock keeps readers from what it covers. */
#define STW_WINDOWS_FAR_BYTE (&(OVERLAPPED){.OffsetHigh = 1U << 30})

/* Both are to free. NULL stays NULL. */
wchar_t *stw_windows_wide(const char *text);
char *stw_windows_utf8(const wchar_t *text);

/* Sets errno from the system's last error. Returns false. */
bool stw_windows_failed(void);

/* A handle that children do not inherit and that keeps nobody else out, or NULL. */
HANDLE stw_windows_open(const char *path, DWORD access, DWORD disposition, DWORD flags);

/* One that can only tell facts, or NULL, as it is for a device or a pipe. */
HANDLE stw_windows_look_at(const char *path);

/* Whether the two are one regular file. */
bool stw_windows_same_file(HANDLE first, HANDLE second);
bool stw_windows_is_at(HANDLE file, const char *path);

/* The handle behind a descriptor, or INVALID_HANDLE_VALUE. */
HANDLE stw_windows_handle(int fd);

/* A binary descriptor that owns the handle, or -1. The handle may be NULL. */
int stw_windows_descriptor(HANDLE file, int flags);

/* Adds the next word of a command line, and a NUL, to `words`, and moves `*line` to the word after.
 * The rules are the C library's. False if there is none. */
bool stw_windows_take_word(const char **line, struct stw_buffer *words);

static inline int64_t stw_windows_ns(FILETIME span)
{
    return (int64_t)((uint64_t)span.dwHighDateTime << 32 | span.dwLowDateTime) * 100;
}

/* Microseconds since 1970. */
static inline int64_t stw_windows_date_us(FILETIME date)
{
    const int64_t before_1970_us = INT64_C(11644473600000000);

    return (int64_t)(((uint64_t)date.dwHighDateTime << 32 | date.dwLowDateTime) / 10) -
           before_1970_us;
}

#endif
