/* What the library's test programs share. Each case runs in a process of its own. */
#ifndef SUITE_H
#define SUITE_H

#include <check.h>
#include <stdint.h>

/* Each test program defines this. */
void add_tests(TCase *tests);

/* Keeps the CPU busy for at least this long. */
void spin(uint64_t ns);

#endif
