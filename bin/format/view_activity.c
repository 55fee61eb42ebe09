/* How the parts of the wall time differ between two results. */
#include "config.h"

#include "format/views.h"

static double mean_ns(const struct merged *merged, enum stw_part part)
{
    return (double)merged->run->activity.ns[part] / (double)merged->count;
}

static bool matters(const struct merged *merged)
{
    return stw_activity_matters(&(struct stw_scope){merged->run, .merged = merged->count});
}

void view_activity_changes(struct stw_document *document, const struct stw_result *before,
                           const struct stw_result *after)
{
    struct merged old = merged_open(before), new = merged_open(after);
    double old_ns = (double)stw_activity_total(&old.run->activity) / fmax(1, (double)old.count);
    bool is_shown =
        old_ns > 0 && stw_activity_total(&new.run->activity) && (matters(&old) || matters(&new));

    while (is_shown && stw_table_pass(document, STW_PLAIN_TABLE)) {
        for (enum stw_part part = 0; part < STW_PARTS; part++) {
            if (fmax(mean_ns(&old, part), mean_ns(&new, part)) < old_ns / 100)
                continue;
            STW_ADD_CELLS(document, {"activity", NULL, STW_WORDS, .words = stw_part_words[part]},
                          {"old", NULL, STW_TIME, mean_ns(&old, part), .mark = "~"},
                          {"new", NULL, STW_TIME, mean_ns(&new, part), .mark = "~"});
            stw_end_row(document);
        }
    }
    merged_close(&old);
    merged_close(&new);
}
