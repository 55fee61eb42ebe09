/* A library to preload. It hides the files of /proc that the variable LACKING names, each between
 * spaces, as a kernel without them would. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_lacking(const char *path)
{
    const char *words = getenv("LACKING");
    const char *name = strrchr(path, '/');
    char word[64];

    if (!words || strncmp(path, "/proc/", 6) != 0)
        return false;
    snprintf(word, sizeof word, " %s ", name + 1);
    errno = ENOENT;
    return strstr(words, word) != NULL;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int open(const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);

    unsigned mode = flags & O_CREAT ? va_arg(rest, unsigned) : 0;

    va_end(rest);
    return is_lacking(path) ? -1 : openat(AT_FDCWD, path, flags, mode);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
FILE *fopen(const char *path, const char *mode)
{
    FILE *(*next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");

    return is_lacking(path) ? NULL : next(path, mode);
}
