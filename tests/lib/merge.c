/* Merging rows, runs and notes, on small cases with known answers. */
#include "config.h"

#include "analysis/merge.h"
#include "suite.h"

static struct stw_result result;

static void clear_result(void)
{
    stw_result_clear(&result);
}

/* The pointer lasts until the next run is added. */
static struct stw_run *add_run(int64_t wall_ns, int64_t rank, int64_t ranks)
{
    struct stw_run *run = stw_result_add_run(&result);

    ck_assert_ptr_nonnull(run);
    run->wall_ns = wall_ns;
    run->exit_code = 0;
    run->rank = rank;
    run->ranks = ranks;
    return run;
}

static struct stw_row *add_call(struct stw_run *run, const char *name, int64_t ns)
{
    struct stw_row *row = stw_tree_add(&run->trees[STW_REGIONS], NULL, name, 0);

    ck_assert(row && stw_row_add_call(row, ns, true));
    return row;
}

static const struct stw_row *merged_row(const char *path)
{
    const struct stw_row *row = stw_tree_find_path(&result.merged->trees[STW_REGIONS], path);

    ck_assert_ptr_nonnull(row);
    return row;
}

static void assert_note(size_t index, const char *text, const char *subject, int64_t count)
{
    ck_assert_uint_lt(index, result.merged->note_count);
    ck_assert_str_eq(result.merged->notes[index].text, text);
    ck_assert_pstr_eq(result.merged->notes[index].subject, subject);
    ck_assert_int_eq(result.merged->notes[index].count, count);
}

START_TEST(a_runs_figures_merge_by_their_rules)
{
    struct stw_run *run = add_run(100, 0, 2);

    run->user_ns = 7;
    run->blocks_in = INT64_MAX;
    run->max_rss_bytes = 900;
    run->pid = 5;
    run = add_run(50, 1, 2);
    run->system_ns = 3;
    run->blocks_in = 1;
    run->max_rss_bytes = 400;
    run->tree_memory_bytes = 600;
    run->cpu_lower_bound = true;
    result_merge(&result);
    ck_assert_int_eq(result.merged->wall_ns, 150);
    ck_assert_int_eq(result.merged->user_ns, STW_ABSENT);
    ck_assert_int_eq(result.merged->system_ns, STW_ABSENT);
    ck_assert_int_eq(result.merged->blocks_in, INT64_MAX);
    ck_assert_int_eq(result.merged->max_rss_bytes, 900);
    ck_assert_int_eq(result.merged->tree_memory_bytes, 600);
    ck_assert_int_eq(result.merged->pid, STW_ABSENT);
    ck_assert(result.merged->cpu_lower_bound && !result.merged->memory_lower_bound);
}
END_TEST

/* The loop's index says whether the rows are absorbed before the ranks are sorted. */
START_TEST(a_row_is_spread_over_the_ranks_that_have_it)
{
    add_call(add_run(1, 2, 3), "solve", 30)->threads = 4;
    add_call(add_run(1, 1, 3), "io", 5);
    add_call(add_run(1, 0, 3), "solve", 10)->estimated = true;
    for (size_t i = 0; _i && i < result.run_count; i++)
        result_absorb(&result, i);
    result_merge(&result);

    const struct stw_row *solve = merged_row("solve");

    ck_assert_int_eq(solve->count, 2);
    ck_assert_int_eq(solve->total_ns, 40);
    ck_assert_int_eq(solve->threads, 4);
    ck_assert(solve->estimated && !solve->lower_bound);
    ck_assert_int_eq(solve->spread.count, 2);
    ck_assert_int_eq(solve->spread.min_ns, 10);
    ck_assert_int_eq(solve->spread.max_ns, 30);
    ck_assert_int_eq(result.runs[solve->spread.slowest].rank, 2);
    ck_assert_double_eq(spread_imbalance(&solve->spread, solve->total_ns), 1.5);
    ck_assert_ptr_eq(solve->next, merged_row("io"));
}
END_TEST

START_TEST(a_tie_for_slowest_goes_to_the_lower_rank)
{
    for (int64_t rank = 2; rank >= 0; rank--) {
        add_call(add_run(1, rank, 3), "solve", rank ? 20 : 10);
        result_absorb(&result, result.run_count - 1);
    }
    result_merge(&result);
    ck_assert_int_eq(result.runs[merged_row("solve")->spread.slowest].rank, 1);
}
END_TEST

START_TEST(a_failed_repeat_counts_only_if_no_other_does)
{
    add_run(100, STW_ABSENT, STW_ABSENT)->exit_code = 1;
    add_run(10, STW_ABSENT, STW_ABSENT)->exit_code = _i;

    struct merged merged = merged_open(&result);

    ck_assert_uint_eq(merged.count, _i ? 2 : 1);
    ck_assert_int_eq(merged.run->wall_ns, _i ? 110 : 10);
    merged_close(&merged);
}
END_TEST

START_TEST(odd_ranks_are_noted_as_ranges)
{
    static const int64_t present[] = {8, 0, 1, 3, 3, 3, 4};

    for (size_t i = 0; i < STW_COUNT(present); i++)
        add_run(1, present[i], 10)->exit_code = present[i] == 8 ? 1 : present[i] < 2 ? 2 : 0;
    result_merge(&result);
    ck_assert_uint_eq(result.merged->note_count, 4);
    assert_note(0, "report missing in ranks", "2, 5-7, 9", 1);
    assert_note(1, "report repeated (each one counts) in rank", "3", 1);
    assert_note(2, "exit status 1 in rank", "8", 1);
    assert_note(3, "exit status 2 in ranks", "0-1", 1);
}
END_TEST

START_TEST(notes_add_up_and_keep_their_own_text)
{
    char word[] = "no_room", text[] = "in other words";

    for (int64_t rank = 0; rank < 2; rank++) {
        struct stw_run *run = add_run(1, rank, 2);

        ck_assert(stw_run_note(run, STW_NOTE_NO_ROOM, NULL, 2));
        ck_assert(
            stw_run_add_note(run, &(struct stw_note){.word = word, .text = text, .count = 3}));
        ck_assert(stw_run_note(run, STW_NOTE_FILTERED, NULL, 1));
    }
    result_merge(&result);
    assert_note(0, stw_note_types[STW_NOTE_NO_ROOM].text, NULL, 4);
    assert_note(1, text, NULL, 6);
    assert_note(2, stw_note_types[STW_NOTE_FILTERED].text, NULL, 1);
}
END_TEST

START_TEST(an_inner_row_adds_its_calls_but_not_its_total)
{
    struct stw_run *run = add_run(1, STW_ABSENT, STW_ABSENT);
    struct stw_row *outer = add_call(run, "outer", 100), *inner = add_call(run, "inner", 40);

    outer->self_ns = 60;
    inner->self_ns = 40;
    ck_assert(stw_row_merge(outer, inner, true));
    ck_assert_int_eq(outer->count, 2);
    ck_assert_int_eq(outer->total_ns, 100);
    ck_assert_int_eq(outer->self_ns, 100);
}
END_TEST

START_TEST(threads_add_up_within_a_run)
{
    for (int64_t i = 0; i < 2; i++) {
        struct stw_row *row = add_call(add_run(1, STW_ABSENT, STW_ABSENT), "solve", 10);

        row->threads = row->parent->threads = 2 + i;
    }

    struct stw_tree *tree = &result.runs[0].trees[STW_REGIONS];

    ck_assert(stw_tree_merge(tree, &result.runs[1].trees[STW_REGIONS]));
    ck_assert_int_eq(tree->root->threads, 5);
    ck_assert_int_eq(stw_tree_find(tree, NULL, "solve")->threads, 5);
}
END_TEST

/* This is the hash table's growth and removal. */
START_TEST(pruned_rows_are_gone_and_the_others_are_found)
{
    enum {
        ROWS = 1000
    };
    struct stw_run *run = add_run(1, STW_ABSENT, STW_ABSENT);
    struct stw_tree *tree = &run->trees[STW_REGIONS];
    unsigned char keep[ROWS + 1] = {0};
    char name[16];

    for (int i = 0; i < ROWS; i++) {
        snprintf(name, sizeof name, "%d", i);
        keep[add_call(run, name, i)->id] = i % 4 == 0;
    }
    stw_tree_prune(tree, keep);
    ck_assert_uint_eq(tree->count, ROWS / 4);
    for (int i = 0; i < ROWS; i++) {
        snprintf(name, sizeof name, "%d", i);

        const struct stw_row *row = stw_tree_find(tree, NULL, name);

        ck_assert_int_eq(row ? row->total_ns : -1, i % 4 ? -1 : i);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, clear_result);
    tcase_add_test(tests, a_runs_figures_merge_by_their_rules);
    tcase_add_loop_test(tests, a_row_is_spread_over_the_ranks_that_have_it, 0, 2);
    tcase_add_test(tests, a_tie_for_slowest_goes_to_the_lower_rank);
    tcase_add_loop_test(tests, a_failed_repeat_counts_only_if_no_other_does, 0, 2);
    tcase_add_test(tests, odd_ranks_are_noted_as_ranges);
    tcase_add_test(tests, notes_add_up_and_keep_their_own_text);
    tcase_add_test(tests, an_inner_row_adds_its_calls_but_not_its_total);
    tcase_add_test(tests, threads_add_up_within_a_run);
    tcase_add_test(tests, pruned_rows_are_gone_and_the_others_are_found);
}
