/* Saved reports into the model. */
#ifndef STW_READ_H
#define STW_READ_H

#include "base/buffer.h"
#include "model/model.h"

struct field;

/* Who gets each report. It may move out what it wants, and the rest is freed. */
struct receiver {
    void (*take)(void *context, struct stw_report *report);
    void *context;
};

/* Reads each report in the text: ours or hyperfine's, one after another or in an array. At the
 * first that is wrong it gives false, and the place and the cause in `fault`. */
bool reports_parse(const char *text, size_t size, const struct receiver *receiver,
                   struct stw_buffer *fault);

/* The parts of that, each in a file of its own. */
void read_native(const struct field *top, struct stw_report *report);
void read_hyperfine(const struct field *top, struct stw_report *report);
void read_regions(const struct field *source, struct stw_run *run);
void read_parameters(const struct field *source, struct stw_result *result);

/* A run's array of regions, as far as it has been read. All zeros is an empty one. */
struct region_list {
    struct stw_tree tree;
    struct stw_row **items; /* in the order of the array */
    size_t count;
};

void region_list_add(struct region_list *list, const struct field *item);
void region_list_clear(struct region_list *list);

#endif
