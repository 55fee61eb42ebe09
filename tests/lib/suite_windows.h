/* Read ahead of each test program on Windows: what the cases use of POSIX. */
#ifndef SUITE_WINDOWS_H
#define SUITE_WINDOWS_H

/* Check has its messages tested against the printf of Windows, which knows no %jd. */
#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wformat-extra-args"

int setenv(const char *name, const char *value, int overwrite);

#endif
