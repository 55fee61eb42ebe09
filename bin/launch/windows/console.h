/* Ctrl-C and Ctrl-Break on Windows. The command shares the console, and gets them itself. */
#ifndef STW_CONSOLE_H
#define STW_CONSOLE_H

#include <stdatomic.h>
#include <stdbool.h>

/* Set by either key while they are caught. */
extern atomic_bool console_interrupted;

/* Starts or stops catching them, so that they do not end stepwatch. */
void console_catch_interrupts(bool catches);

#endif
