/* The recorder, read back through its ledger. */
#include "config.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "ledger/home.h"
#include "model/ledger_read.h"
#include "record/recorder.h"
#include "stepwatch.h"
#include "suite.h"

static struct stw_run run;
static size_t ledger_size;

static void read_back(void)
{
    void *ledger = stw_ledger_copy(&ledger_size);
    struct stw_observed observed = {.until_ns = stw_system_clock_ns(), .exact = true};

    stw_run_clear(&run);
    ck_assert(stw_ledger_read(ledger, ledger_size, &observed, &run, NULL));
    stw_run_finish(&run);
    free(ledger);
}

static const struct stw_row *region(const char *path)
{
    const struct stw_row *found = stw_tree_find_path(&run.trees[STW_REGIONS], path);

    ck_assert_msg(found, "no region %s", path);
    return found;
}

static int64_t noted(const char *kind)
{
    int64_t count = 0;

    for (size_t i = 0; i < run.note_count; i++)
        count += strcmp(run.notes[i].word, kind) == 0 ? run.notes[i].count : 0;
    return count;
}

static void call(const char *name)
{
    stepwatch_begin(name);
    stepwatch_end(name);
}

/* A call of a chosen length, in ticks. */
static void call_of(const char *name, uint64_t length)
{
    struct stw_node *node = stw_node_child(stw_thread(), stw_here.current, STW_KIND_REGION, name);
    uint64_t start = stw_clock_calibration()->anchor.ticks;

    stw_node_open(node, start);
    stw_node_close(node, start + length);
}

static void use_system_clock(void)
{
    stw_clock_is_counter = false;
}

START_TEST(totals_agree_with_the_monotonic_clock)
{
    if (_i)
        use_system_clock();
    call("warm");

    uint64_t outer = stepwatch_now_ns();

    stepwatch_begin("a");

    uint64_t inner = stepwatch_now_ns();

    stepwatch_begin("b");
    spin(100000000);
    stepwatch_end(NULL);
    spin(1000000);
    inner = stepwatch_now_ns() - inner;
    stepwatch_end("a");
    outer = stepwatch_now_ns() - outer;
    read_back();
    ck_assert_double_ge((double)region("a")->total_ns, (double)inner * 0.9999);
    ck_assert_double_le((double)region("a")->total_ns, (double)outer * 1.0001);
    ck_assert_int_eq(region("a")->self_ns + region("a/b")->total_ns, region("a")->total_ns);
    ck_assert_int_ge(region("a")->self_ns, 999000);
}
END_TEST

static int rising(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

START_TEST(statistics_are_exact_and_percentiles_close)
{
    static const size_t sizes[] = {1, 2, 3, 10, 100, 101, 5000, 5000, 5000, 5000};
    static uint64_t lengths[5000];
    size_t count = sizes[_i];
    uint64_t random = (uint64_t)_i;
    uint64_t total = 0;

    use_system_clock();
    call("warm");
    for (size_t i = 0; i < count; i++) {
        random = random * UINT64_C(6364136223846793005) + 1442695;
        lengths[i] = ((random >> 47) >> (random >> 20) % (unsigned)(_i + 3)) + 1;
        total += lengths[i];
    }
    spin(total);
    for (size_t i = 0; i < count; i++)
        call_of("a", lengths[i]);
    qsort(lengths, count, sizeof *lengths, rising);
    read_back();

    const struct stw_times *times = &region("a")->times;
    size_t at_50 = (count + 1) / 2 - 1;
    size_t at_99 = (count * 99 + 99) / 100 - 1;

    ck_assert_int_eq(region("a")->count, (int64_t)count);
    ck_assert_int_eq(region("a")->total_ns, (int64_t)total);
    ck_assert_int_eq(times->min_ns, (int64_t)lengths[0]);
    ck_assert_int_eq(times->max_ns, (int64_t)lengths[count - 1]);
    ck_assert_double_eq_tol((double)times->p50_ns / (double)lengths[at_50], 1, 0.04);
    ck_assert_double_eq_tol((double)times->p99_ns / (double)lengths[at_99], 1, 0.04);
    ck_assert(times->min_ns <= times->p50_ns && times->p99_ns <= times->max_ns);
}
END_TEST

START_TEST(a_jump_of_the_clock_gives_no_absurd_time)
{
    use_system_clock();
    call("warm");
    spin(10000);
    call_of("a", 100);
    call_of("a", UINT64_C(1) << 50);
    call_of("a", 0 - UINT64_C(5));
    call_of("a", 300);
    call_of("a", 0 - UINT64_C(1000000));
    read_back();
    ck_assert_int_eq(region("a")->count, 5);
    ck_assert_int_eq(region("a")->total_ns, 400);
    ck_assert_int_eq(region("a")->times.max_ns, 300);
    ck_assert(region("a")->lower_bound);
    ck_assert_int_eq(noted("clock_jump"), 2);
}
END_TEST

START_TEST(steps_meet_exactly)
{
    use_system_clock();
    stepwatch_step("a");

    uint64_t first = stw_here.current->entry->start;

    for (int i = 0; i < 1000; i++) {
        stepwatch_step("b");
        stepwatch_step("b");
        stepwatch_step("a");
    }
    stepwatch_step("last");

    uint64_t last = stw_here.current->entry->start;

    stepwatch_step(NULL);
    stepwatch_step(NULL);
    read_back();
    ck_assert_int_eq(region("a")->total_ns + region("b")->total_ns, (int64_t)(last - first));
    ck_assert_int_eq(region("b")->count, 2000);
    ck_assert_int_eq(region("last")->unfinished, 0);
    ck_assert_uint_eq(run.note_count, 0);
}
END_TEST

START_TEST(an_outer_end_closes_what_was_left_open)
{
    for (int i = 0; i < 3; i++) {
        stepwatch_begin("outer");
        stepwatch_step("step");
        stepwatch_begin("forgotten");
        stepwatch_end("never begun");
        stepwatch_end("outer");
    }
    stepwatch_end(NULL);
    call("after");
    read_back();
    ck_assert_int_eq(region("outer/step/forgotten")->left_open, 3);
    ck_assert_int_eq(region("outer/step/forgotten")->unfinished, 0);
    ck_assert_int_eq(region("outer/step")->left_open, 0);
    ck_assert_int_eq(region("after")->count, 1);
    ck_assert_int_eq(noted("end_without_begin"), 4);
    ck_assert_str_eq(run.notes[0].subject, "never begun");
    ck_assert_uint_eq(run.trees[STW_REGIONS].count, 4);
}
END_TEST

static void descend(int depth)
{
    STEPWATCH_SCOPE("descend");
    call("leaf");
    if (depth > 1)
        descend(depth - 1);
    else
        spin(2000000);
}

START_TEST(direct_recursion_is_one_row)
{
    uint64_t start = stepwatch_now_ns();

    descend(2000);
    descend(2000);
    read_back();
    ck_assert_uint_eq(run.trees[STW_REGIONS].count, 2);
    ck_assert_int_eq(region("descend")->count, 4000);
    ck_assert_int_eq(region("descend")->recursive, 3998);
    ck_assert_int_eq(region("descend/leaf")->count, 4000);
    ck_assert_int_ge(region("descend")->total_ns, 3999000);
    ck_assert_int_le(region("descend")->total_ns, (int64_t)(stepwatch_now_ns() - start));
}
END_TEST

START_TEST(names_are_taken_by_content)
{
    static char name[STW_MAX_NAME + 2];
    uint64_t random = 1;

    for (int i = 0; i < 30000; i++) {
        random = random * UINT64_C(6364136223846793005) + 1;
        snprintf(name, sizeof name, "%d", i < 100 ? i : (int)(random >> 40) % 100);
        call(name);
    }
    /* Every length, and every place in it for one differing byte. */
    for (size_t length = 1; length <= 40; length++) {
        for (size_t at = 0; at <= length; at++) {
            memset(name, 'x', length);
            name[at] = '\xff';
            name[length] = '\0';
            call(name);
            STEPWATCH_SCOPE_SAMPLED(name);
        }
    }
    memset(name, 'y', STW_MAX_NAME);
    call(name);
    name[STW_MAX_NAME - 1] = 'z';
    call(name);
    name[STW_MAX_NAME] = 'z';
    call(name);
    call("");
    call(NULL);
    read_back();
    ck_assert_uint_eq(run.trees[STW_REGIONS].count, 100 + 860 + 3);
    ck_assert_int_eq(noted("bad_name"), 2);
    ck_assert_int_eq(noted("end_without_begin"), 0);

    int64_t calls = 0;

    STW_EACH_ROW(each, &run.trees[STW_REGIONS]) {
        calls += each->count;
        ck_assert(each->depth == 1 && (!each->estimated || each->count == 2));
    }
    ck_assert_int_eq(calls, 30000 + 2 * 860 + 3);
}
END_TEST

START_TEST(a_scope_outlives_the_buffer_of_its_name)
{
    char name[] = "first";

    {
        STEPWATCH_SCOPE(name);
        name[0] = 'F';
        stepwatch_begin("forgotten");
    }
    read_back();
    ck_assert_int_eq(region("first")->unfinished, 0);
    ck_assert_int_eq(region("first/forgotten")->left_open, 1);
}
END_TEST

START_TEST(work_gives_a_rate_for_each_unit)
{
    stepwatch_work(7, "files");
    for (int i = 0; i < 4; i++) {
        STEPWATCH_SCOPE("copy");
        stepwatch_work(250, "rows");
        stepwatch_work(1e6, "B");
        stepwatch_work((double)NAN, "B");
    }
    read_back();

    const struct stw_row *copy = region("copy");

    ck_assert_uint_eq(copy->work_count, 2);
    ck_assert_double_eq(copy->work[1].amount, 1000);
    ck_assert_double_eq(stw_row_rate(copy, copy->work), 4e6 * 1e9 / (double)copy->total_ns);
    ck_assert_double_eq(run.trees[STW_REGIONS].root->work->amount, 7);
    ck_assert_int_eq(noted("work_dropped"), 4);
}
END_TEST

static void alternate(int depth)
{
    const char *name = depth % 2 ? "odd" : "even";

    stepwatch_begin(name);
    if (depth > 1)
        alternate(depth - 1);
    stepwatch_end(name);
}

START_TEST(calls_past_the_depth_limit_are_dropped_cleanly)
{
    int past = _i ? 5000 : 10;

    alternate(STW_MAX_DEPTH + past);
    alternate(STW_MAX_DEPTH + past);
    call("after");
    read_back();
    ck_assert_uint_eq(run.trees[STW_REGIONS].count, STW_MAX_DEPTH + 1);
    ck_assert_int_eq(noted("too_deep"), 2 * past);
    ck_assert_uint_eq(run.note_count, 1);
    STW_EACH_ROW(each, &run.trees[STW_REGIONS])
        ck_assert(!each->unfinished && !each->left_open && (each->count == 2 || each->depth == 1));
}
END_TEST

START_TEST(regions_past_the_limit_are_dropped_cleanly)
{
    char name[16];

    stepwatch_begin("outer");
    for (int i = 1; i < STW_MAX_THREAD_REGIONS + 5; i++) {
        snprintf(name, sizeof name, "%d", i);
        call(name);
    }
    stepwatch_step("new");
    stepwatch_step("1x");
    stepwatch_step(NULL);
    call("1");
    stepwatch_begin("left open");
    stepwatch_end("outer");
    read_back();
    ck_assert_uint_eq(run.trees[STW_REGIONS].count, STW_MAX_THREAD_REGIONS);
    ck_assert_int_eq(noted("too_many_regions"), 8);
    ck_assert_int_eq(region("outer/1")->count, 2);
    ck_assert_int_eq(region("outer")->unfinished, 0);
}
END_TEST

static void *work_briefly(void *unused)
{
    (void)unused;
    for (int i = 0; i < 3; i++)
        call("task");
    stepwatch_begin("left to the thread's end");
    return NULL;
}

START_TEST(finished_threads_take_no_room)
{
    for (int round = 0; round < 500; round++) {
        pthread_t threads[4];

        for (size_t i = 0; i < STW_COUNT(threads); i++)
            ck_assert_int_eq(pthread_create(&threads[i], NULL, work_briefly, NULL), 0);
        for (size_t i = 0; i < STW_COUNT(threads); i++)
            pthread_join(threads[i], NULL);
    }
    read_back();
    ck_assert_int_eq(region("task")->count, 6000);
    ck_assert_int_eq(region("task")->threads, 2000);
    ck_assert_int_eq(region("left to the thread's end")->left_open, 2000);
    ck_assert_uint_le(ledger_size, STW_OS_GRANULE);
}
END_TEST

START_TEST(sampling_is_unbiased_when_the_cost_is_periodic)
{
    static const uint64_t periods[] = {2, 8, 64, 256};
    const uint64_t calls = 4000000;
    uint64_t timed = 0;
    uint64_t dear_weight = 0;

    for (uint64_t i = 0; i < calls; i++) {
        STEPWATCH_SCOPE_SAMPLED("hot");

        if (stw_here.current->special & STW_NODE_TIMED) {
            timed++;
            dear_weight += i % periods[_i] == 1 ? stw_here.current->sampler->weight : 0;
        }
    }
    read_back();
    ck_assert_int_eq(region("hot")->count, (int64_t)calls);
    ck_assert(region("hot")->estimated);
    ck_assert_uint_lt(timed, calls / 10);

    double expected = (double)calls / (double)periods[_i];

    /* Six standard deviations of a count whose draws weigh at most 1024. */
    ck_assert_double_eq_tol((double)dear_weight, expected, 6 * sqrt(expected * 1024));
}
END_TEST

START_TEST(a_sampled_total_is_close_and_within_its_parent)
{
    stepwatch_begin("outer");
    for (int i = 0; i < 40000; i++) {
        STEPWATCH_SCOPE_SAMPLED("hot");
        spin(i % 4 ? 1000 : 9000);
    }
    stepwatch_end("outer");
    read_back();
    ck_assert_int_ge(region("outer/hot")->total_ns, 110000000);
    ck_assert_int_le(region("outer/hot")->total_ns, region("outer")->total_ns);
}
END_TEST

START_TEST(a_sampled_mean_has_the_slow_calls_that_were_missed)
{
    for (int i = 0; i < 100000; i++) {
        STEPWATCH_SCOPE_SAMPLED("hot");

        if (i > 99900 && !(stw_here.current->special & STW_NODE_TIMED)) {
            STEPWATCH_SCOPE("rare");
            spin(200000);
        }
    }
    read_back();
    ck_assert_int_ge(region("hot")->total_ns, region("hot/rare")->total_ns);
    ck_assert_int_eq(region("hot")->times.total_ns, region("hot")->total_ns);
}
END_TEST

START_TEST(a_name_of_several_kinds_is_one_threads)
{
    stepwatch_begin("a");
    call("b");
    stepwatch_end("a");
    stepwatch_step("a");
    call("b");
    stepwatch_step(NULL);
    stepwatch_sampled_end(stepwatch_sampled_begin("a", 1));
    read_back();
    ck_assert_int_eq(region("a")->count, 3);
    ck_assert_int_eq(region("a")->threads, 1);
    ck_assert_int_eq(region("a/b")->count, 2);
    ck_assert_int_eq(region("a/b")->threads, 1);
}
END_TEST

START_TEST(errno_is_kept)
{
    char name[16];

    setenv(STW_ENV_DIRECTORY, "/no/such/directory", 1);
    ck_assert(stw_home_find());
    errno = EDOM;
    for (int i = 0; i < 3000; i++) {
        snprintf(name, sizeof name, "%d", i);
        STEPWATCH_SCOPE_SAMPLED(name);
        stepwatch_step(name);
        stepwatch_work(1, "B");
        stepwatch_end("stray");
    }

    int after = errno;

    ck_assert_int_eq(after, EDOM);
}
END_TEST

/* The process may be killed between any two stores of a closing call. */
START_TEST(a_half_closed_call_is_counted_once)
{
    use_system_clock();
    call("warm");
    spin(10000);
    call_of("a", 100);
    call_of("a", 200);

    struct stw_node *node = stw_node_child(stw_thread(), stw_here.current, STW_KIND_REGION, "a");

    call_of("a", 900);
    node->entry->phase--;
    read_back();
    ck_assert_int_eq(region("a")->count, 3);
    ck_assert_int_eq(region("a")->unfinished, 1);
    ck_assert_int_eq(region("a")->times.total_ns, 300);
    ck_assert_uint_eq(region("a")->times.bucket_count, 2);
    ck_assert_int_eq(region("a")->times.buckets[1].count, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, stepwatch_enable, NULL);
    tcase_add_loop_test(tests, totals_agree_with_the_monotonic_clock, 0, 2);
    tcase_add_loop_test(tests, statistics_are_exact_and_percentiles_close, 0, 10);
    tcase_add_test(tests, a_jump_of_the_clock_gives_no_absurd_time);
    tcase_add_test(tests, steps_meet_exactly);
    tcase_add_test(tests, an_outer_end_closes_what_was_left_open);
    tcase_add_test(tests, direct_recursion_is_one_row);
    tcase_add_test(tests, names_are_taken_by_content);
    tcase_add_test(tests, a_scope_outlives_the_buffer_of_its_name);
    tcase_add_test(tests, work_gives_a_rate_for_each_unit);
    tcase_add_loop_test(tests, calls_past_the_depth_limit_are_dropped_cleanly, 0, 2);
    tcase_add_test(tests, regions_past_the_limit_are_dropped_cleanly);
    tcase_add_test(tests, finished_threads_take_no_room);
    tcase_add_loop_test(tests, sampling_is_unbiased_when_the_cost_is_periodic, 0, 4);
    tcase_add_test(tests, a_sampled_total_is_close_and_within_its_parent);
    tcase_add_test(tests, a_sampled_mean_has_the_slow_calls_that_were_missed);
    tcase_add_test(tests, a_name_of_several_kinds_is_one_threads);
    tcase_add_test(tests, errno_is_kept);
    tcase_add_test(tests, a_half_closed_call_is_counted_once);
}
