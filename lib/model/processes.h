/* Every process of a run, as --processes lists them. A function that returns a pointer or bool
 * gives NULL or false when memory runs out. */
#ifndef STW_PROCESSES_H
#define STW_PROCESSES_H

#include "base/buffer.h"
#include "base/hash_table.h"
#include "model/fields.h"

/* A program's name and a command line. A list keeps one copy of each, however often it was run. */
struct stw_command {
    struct stw_hash_link link;
    uint32_t id;   /* below its table's count */
    uint32_t size; /* of `name` and the words that follow it, each ended by a NUL */
    char name[];
};

#define STW_EACH_WORD(word, command)                                                               \
    for (const char *word = (command)->name + strlen((command)->name) + 1;                         \
         (word) < (command)->name + (command)->size; (word) += strlen(word) + 1)

/* The members that hold one value are listed in fields.c. */
struct stw_process {
    const struct stw_command *command; /* the last that it ran */
    char *file;                        /* that it worked on */
    int64_t pid;
    int64_t parent;   /* the pid of the process that started it; 0 for the run's own command */
    int64_t start_ns; /* since the run began */
    int64_t length_ns;
    int64_t self_ns;  /* of its length, while it was not just waiting for its children */
    int64_t alone_ns; /* of that, while no other process was at work */
    int64_t cpu_ns;   /* without its children's */
    int64_t max_rss_bytes;
    int64_t exit_code;
    int64_t signal;
    bool forked; /* it never called exec, and so has its parent's command */
    bool running;
    bool cpu_lower_bound;
};

struct stw_cpu_sample {
    int64_t at_ns;  /* since the run began */
    int64_t cpu_ns; /* of all processes until then */
};

/* All zeros is an empty list. */
struct stw_processes {
    struct stw_process *items; /* in the order of their starts */
    size_t count;
    struct stw_hash_table commands;
    size_t command_bytes;
    struct stw_cpu_sample *samples;
    size_t sample_count;
    bool is_borrowed; /* another run owns all of this */
};

extern const struct stw_field stw_process_fields[];

/* A new last process, with every figure absent and no command yet. */
struct stw_process *stw_processes_add(struct stw_processes *list);

/* The list's copy of this name and these words. */
const struct stw_command *stw_processes_command(struct stw_processes *list, const char *text,
                                                size_t size);

/* For each process, the index of its parent, which is lower, or SIZE_MAX. To free. */
size_t *stw_processes_parents(const struct stw_processes *list);

/* Works out self_ns and alone_ns. */
bool stw_processes_finish(struct stw_processes *list);

void stw_processes_clear(struct stw_processes *list);

int64_t stw_process_end_ns(const struct stw_process *process);

/* The cores in use between this sample and the one before it. */
double stw_busy_cores(const struct stw_processes *list, size_t sample);

/* The command line as a shell takes it. */
void stw_put_command(struct stw_buffer *out, const struct stw_command *command);

#endif
