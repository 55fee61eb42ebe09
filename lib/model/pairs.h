/* Names with a text each, such as a run's labels. They are kept in the order of their names. */
#ifndef STW_PAIRS_H
#define STW_PAIRS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    STW_MOST_PAIRS = 64
};

struct stw_parameter {
    char *name;
    char *value;
};

/* All zeros is empty. */
struct stw_pairs {
    struct stw_parameter *items;
    size_t count;
};

#define STW_EACH_PAIR(pair, pairs)                                                                 \
    for (const struct stw_parameter *pair = (pairs)->items;                                        \
         (pair) && (pair) < (pairs)->items + (pairs)->count; (pair)++)

/* NULL if there is no such name. */
const char *stw_pairs_get(const struct stw_pairs *pairs, const char *name);

/* Both copy the texts, replace an earlier value, and return false if memory runs out. */
bool stw_pairs_set(struct stw_pairs *pairs, const char *name, const char *value);
bool stw_pairs_set_all(struct stw_pairs *pairs, const struct stw_pairs *from);

/* For items that were appended directly. */
void stw_pairs_sort(struct stw_pairs *pairs);

void stw_pairs_clear(struct stw_pairs *pairs);

#endif
