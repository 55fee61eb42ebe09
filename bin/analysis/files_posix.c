#include "config.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/files.h"

uint64_t file_size(FILE *stream)
{
    struct stat file;

    return fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode) ? (uint64_t)file.st_size : 0;
}

bool file_is_at(FILE *stream, const char *path)
{
    struct stat file, other;

    return fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode) &&
           (strcmp(path, "-") == 0 ? fstat(STDOUT_FILENO, &other) : stat(path, &other)) == 0 &&
           file.st_dev == other.st_dev && file.st_ino == other.st_ino;
}
