/* Folding a large tree to the rows that matter. */
#include "config.h"

#include "render/text.h"
#include "render/units.h"

enum {
    MOST_ROWS = 60, /* a tree of up to this many regions is shown whole */
    FOLDED_ROWS = 40,
    MOST_ALARMING = 20,
    DEEPEST_DRAWN = 16, /* below this, the depth is a number */
};

struct walk {
    const struct stw_outline *outline;
    struct stw_buffer lines;
    size_t folded;
    bool all;
};

bool stw_row_is_alarming(const struct stw_row *region)
{
    return region->unfinished || region->left_open || region->device_lost;
}

/* Keeps `best` in falling order of weight. */
static void offer(struct stw_row **best, size_t room, struct stw_row *region)
{
    size_t at = room;

    for (; at > 0 && (!best[at - 1] || stw_row_weight(region) > stw_row_weight(best[at - 1])); at--)
        if (at < room)
            best[at] = best[at - 1];
    if (at < room)
        best[at] = region;
}

/* Sets `index` to 1 in the regions to show: the longest, those that tell where a program died or
 * misused the calls, and the ones around them. */
static void choose(const struct stw_tree *tree)
{
    struct stw_row *best[FOLDED_ROWS + MOST_ALARMING] = {NULL};

    STW_EACH_ROW(region, tree) {
        region->index = 0;
        offer(best, FOLDED_ROWS, region);
        if (stw_row_is_alarming(region))
            offer(best + FOLDED_ROWS, MOST_ALARMING, region);
    }
    for (size_t i = 0; i < STW_COUNT(best); i++)
        for (struct stw_row *region = best[i]; region; region = region->parent)
            region->index = 1;
}

static size_t count_within(const struct stw_row *top)
{
    size_t count = 0;

    for (const struct stw_row *region = top; region; region = stw_row_next(region, top))
        count++;
    return count;
}

static const char *branch(struct walk *walk, size_t trunk, const struct stw_row *parent, bool last)
{
    stw_buffer_truncate(&walk->lines, trunk);
    if (parent->depth > DEEPEST_DRAWN)
        stw_putf(&walk->lines, "(%u) ", parent->depth + 1);
    else if (parent->depth)
        stw_put(&walk->lines, last ? "└─ " : "├─ ");
    return stw_buffer_text(&walk->lines);
}

static void walk_children(struct walk *walk, const struct stw_row *parent)
{
    const struct stw_outline *outline = walk->outline;
    size_t trunk = walk->lines.size;
    size_t folded = 0;
    int64_t folded_ns = 0;

    STW_EACH_CHILD(child, parent) {
        if (!walk->all && !child->index) {
            folded += count_within(child);
            folded_ns = stw_sum(folded_ns, child->total_ns);
            continue;
        }

        bool last = !child->next && !folded;

        outline->row(outline->context, child, branch(walk, trunk, parent, last));
        stw_buffer_truncate(&walk->lines, trunk);
        if (parent->depth && parent->depth < DEEPEST_DRAWN)
            stw_put(&walk->lines, last ? "   " : "│  ");
        walk_children(walk, child);
    }
    if (folded) {
        char label[64];

        snprintf(label, sizeof label, "(%s more)", stw_show_count(folded).text);
        outline->brief(outline->context, branch(walk, trunk, parent, true), label, folded_ns);
    }
    walk->folded += folded;
}

size_t stw_outline_walk(const struct stw_run *run, bool all, const struct stw_outline *outline)
{
    const struct stw_tree *tree = &run->trees[STW_REGIONS];
    struct walk walk = {.outline = outline, .all = all || tree->count <= MOST_ROWS};

    if (!walk.all)
        choose(tree);
    if (tree->root)
        walk_children(&walk, tree->root);
    if (run->outside_ns != STW_ABSENT)
        outline->brief(outline->context, "", "(outside)", run->outside_ns);
    stw_buffer_clear(&walk.lines);
    return walk.folded;
}

void stw_put_folded(struct stw_buffer *out, size_t folded, const struct stw_run *run)
{
    if (folded)
        stw_putf(out, "%s of %s regions are folded; --all or a JSON report has them all.",
                 stw_show_count(folded).text, stw_show_count(run->trees[STW_REGIONS].count).text);
}
