#include "config.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/internal.h"
#include "launch/posix/old_kokkos.h"

#define LIBRARY "libtrilinos_kokkoscore.so.13.2"

enum {
    MOST_WORDS = 32, /* a launcher such as mpirun has the program among its first arguments */
    PIECE = 8192,    /* small, since our own peak memory is the least that a command's can read */
    PIECES = 32,     /* an executable names its libraries near its start */
    OVERLAP = sizeof LIBRARY,
};

/* In order of weight. */
enum sign {
    NO_SIGN,
    OTHER_KOKKOS, /* if any: C++ that links another, or a script that picks a tool of its own */
    DEBIANS_KOKKOS,
};

static const struct {
    const char *text;
    enum sign sign;
} clues[] = {
    {LIBRARY, DEBIANS_KOKKOS},
    {"c++.so", OTHER_KOKKOS}, /* libstdc++ or libc++ */
    {"KOKKOS_TOOLS_LIBS", OTHER_KOKKOS},
};

static enum sign weigh(enum sign sign, const char *bytes, size_t size)
{
    for (size_t i = 0; i < STW_COUNT(clues); i++)
        if (clues[i].sign > sign && memmem(bytes, size, clues[i].text, strlen(clues[i].text)))
            sign = clues[i].sign;
    return sign;
}

static bool is_program(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_mode & S_IXUSR;
}

/* -1 if the word names no program. */
static int open_program(const char *word)
{
    char path[PATH_MAX];

    if (is_program(word))
        return open(word, O_RDONLY | O_CLOEXEC);
    for (const char *at = strchr(word, '/') ? NULL : getenv("PATH"); at && *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");

        snprintf(path, sizeof path, "%.*s/%s", length, at, word);
        if (is_program(path))
            return open(path, O_RDONLY | O_CLOEXEC);
        at += length;
    }
    return -1;
}

static enum sign weigh_program(enum sign sign, const char *word)
{
    char piece[PIECE + OVERLAP];
    int fd = *word == '-' ? -1 : open_program(word);
    ssize_t size;

    if (fd < 0)
        return sign;
    for (off_t i = 0; i < PIECES && (size = pread(fd, piece, sizeof piece, i * PIECE)) > 0; i++)
        sign = weigh(sign, piece, (size_t)size);
    close(fd);
    return sign;
}

bool old_kokkos_expected(char *const *command)
{
    enum sign sign = NO_SIGN;

    if (access("/usr/lib/" STW_MULTIARCH "/" LIBRARY, F_OK) != 0)
        return false;
    for (size_t i = 0; command[i] && i < MOST_WORDS; i++)
        sign = weigh_program(weigh(sign, command[i], strlen(command[i])), command[i]);
    return sign != OTHER_KOKKOS;
}
