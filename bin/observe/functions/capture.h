/* A copy of a stopped thread's registers and stack, to be unwound after it has been let go. */
#ifndef STW_CAPTURE_H
#define STW_CAPTURE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* As DWARF numbers them on x86-64. */
enum {
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_PC = 16,
    REGISTERS
};

enum {
    RED_ZONE_BYTES = 128, /* below the stack pointer, where a function may keep data too */
    MOST_STACK_BYTES = 120 * 1024
};

struct capture {
    uint64_t registers[REGISTERS];
    bool is_in_call; /* the thread was in a system call */
    size_t size;
    char stack[MOST_STACK_BYTES]; /* from the start of the red zone */
};

/* Fills in the `struct capture` at `buffer`. The caller must be the thread's tracer. */
bool capture_thread(pid_t tid, void *buffer);

/* Reads a word of the copy. False if it does not hold that address. */
bool capture_read(const struct capture *capture, uint64_t address, uint64_t *word);

#endif
