/* What stands below the table of functions. */
#include "config.h"

#include "render/units.h"
#include "render/views.h"

enum {
    MOST_REGIONS = 12,
    MOST_FUNCTIONS = 3, /* of a region */
    LEAST_PERCENT = 1,  /* of a region's time for a function, and of all time for a region */
};

/* Sums the self times below a region by name, without those of the regions inside it. */
static bool add_functions(struct stw_tree *sums, const struct stw_row *parent)
{
    STW_EACH_CHILD(child, parent) {
        if (child->is_region)
            continue;

        struct stw_row *sum = stw_tree_add(sums, NULL, child->name, 0);

        if (!sum || !stw_row_merge(sum, child, true) || !add_functions(sums, child))
            return false;
        sums->root->self_ns = stw_sum(sums->root->self_ns, child->self_ns);
    }
    return true;
}

static void add_function(struct stw_document *document, const char *region,
                         const struct stw_row *function, int64_t region_ns)
{
    double runs = document->scope->merged ? (double)document->scope->merged : 1;
    double percent = 100 / (double)region_ns;

    STW_ADD_CELLS(
        document, {"in region", NULL, *region ? STW_NAME : STW_WORDS, (double)NAN, .words = region},
        {"hot function", NULL, STW_NAME, (double)NAN, .words = function->name},
        {"self", NULL, STW_TIME, (double)function->self_ns / runs, .mark = "~"},
        {"of region", NULL, STW_PERCENT, .value = percent * (double)function->self_ns},
        {"±", NULL, STW_PERCENT, percent * (double)function->self_error_ns, .ink = STW_DIM});
    stw_end_row(document);
}

/* Returns whether the region has enough time of its own to be shown. */
static bool add_region(struct stw_document *document, const struct stw_row *region,
                       int64_t least_ns)
{
    struct stw_tree sums = {.kind = STW_FUNCTIONS};
    struct stw_buffer path = {0};
    size_t shown = 0;

    document->out->failed |= !add_functions(&sums, region);
    stw_tree_sort_by_time(&sums);
    stw_put_path(&path, region, "/", stw_put);
    STW_EACH_ROW(function, &sums)
        if (sums.root->self_ns > least_ns && shown < MOST_FUNCTIONS &&
            function->self_ns > sums.root->self_ns / 100 * LEAST_PERCENT)
            add_function(document, shown++ ? "" : stw_buffer_text(&path), function,
                         sums.root->self_ns);
    stw_release_text(document, &path);
    stw_tree_clear(&sums);
    return shown;
}

void stw_view_hot_functions(struct stw_document *document, const struct stw_run *run)
{
    const struct stw_tree *stacks = &run->trees[STW_STACKS];
    bool all = document->style->all || stw_is_for(document, STW_BROWSER);
    int64_t samples = 0;

    if (!stacks->count)
        return;

    int64_t least_ns = all ? 0 : stw_row_children_ns(stacks->root) / 100 * LEAST_PERCENT;

    while (stw_table_pass(document, STW_PLAIN_TABLE)) {
        size_t shown = 0;

        STW_EACH_ROW(row, stacks)
            if (row->is_region && (all || shown < MOST_REGIONS))
                shown += add_region(document, row, least_ns);
    }
    STW_EACH_ROW(row, stacks)
        samples = stw_sum(samples, row->samples);
    if (stw_run_has_note(run, STW_NOTE_FILTERED))
        stw_put(&document->text, "Functions' times are CPU time, estimated from samples.");
    else if (!samples)
        stw_put(&document->text, "No sample was taken: see CAVEATS in 'man stepwatch-functions'.");
    else
        stw_putf(&document->text,
                 "Functions' times are CPU time, estimated from %s sample%s; ± is a 95%% interval.",
                 stw_show_count((uint64_t)samples).text, samples == 1 ? "" : "s");
    stw_end_paragraph(document, STW_DETAIL, STW_DIM);
}
