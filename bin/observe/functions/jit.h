/* The names of code that a process has compiled itself, from the file /tmp/perf-PID.map. */
#ifndef STW_JIT_H
#define STW_JIT_H

#include <stdint.h>
#include <time.h>

struct jit_map;

/* A file that was last written before `not_before` was left by an earlier process. */
struct jit_map *jit_map_new(int pid, time_t not_before);

/* Reads what has been added to the file, if there is one. */
void jit_map_update(struct jit_map *map);

/* The name of the newest code at this address, or NULL. It lasts as long as the map. */
const char *jit_map_find(struct jit_map *map, uint64_t address);

/* `map` may be NULL. */
void jit_map_free(struct jit_map *map);

#endif
