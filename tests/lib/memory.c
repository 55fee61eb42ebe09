/* The estimate of a process tree's memory, on a made-up system. */
#include "config.h"

#include "observe/memory.h"
#include "suite.h"

#define MB INT64_C(1000000)
#define MS INT64_C(1000000)

enum {
    PAGE = 4000,
    PSS_COST_NS = 1000000
};

/* A process's id is its index here. */
static struct process processes[3];
static struct footprint rss[3], pss[3];
static struct process_tree tree;
static int pss_reads;
static void (*on_pss_read)(void);

static struct sampler sampler;
static struct stw_run run;
static _Atomic int ended;
static int64_t now_ns;

static bool read_rss(int id, struct footprint *footprint)
{
    *footprint = rss[id];
    return rss[id].anonymous > 0;
}

static bool read_pss(int id, struct footprint *footprint)
{
    pss_reads++;
    if (on_pss_read)
        on_pss_read();
    *footprint = pss[id];
    return pss[id].anonymous > 0;
}

static int64_t cpu_time_ns(void)
{
    return (int64_t)pss_reads * PSS_COST_NS;
}

static void set_up(void)
{
    sampler = (struct sampler){.reader = {read_rss, read_pss, cpu_time_ns, PAGE}};
    tree = (struct process_tree){.processes = processes};
    on_pss_read = NULL;
    now_ns = pss_reads = 0;
    stw_run_init(&run);
}

static void tear_down(void)
{
    sampler_clear(&sampler);
    stw_run_clear(&run);
}

/* All are children of the first. Each has a page more than the last, as no two are quite alike. */
static void add_process(bool is_fork, int64_t resident, int64_t proportional)
{
    size_t i = tree.count++;

    processes[i] = (struct process){
        .id = (int)i, .parent = i ? 0 : SIZE_MAX, .is_fork = is_fork, .minor_faults = 1};
    rss[i] = (struct footprint){resident, (int64_t)i * PAGE};
    pss[i] = (struct footprint){proportional, 0};
}

/* Takes so many samples, 20 ms apart, and returns the peak in whole MB. */
static int64_t peak_after(int samples)
{
    for (int i = 0; i < samples; i++)
        sampler_take(&sampler, &tree, now_ns += 20 * MS, &ended, &run);
    sampler_store(&sampler, &run);
    return run.tree_memory_bytes / MB;
}

START_TEST(programs_add_up_without_reading_pss)
{
    for (int i = 0; i < 3; i++)
        add_process(false, 100 * MB, 100 * MB);
    ck_assert_int_eq(peak_after(100), 300);
    ck_assert_int_eq(pss_reads, 0);
}
END_TEST

START_TEST(a_fork_counts_for_what_it_gains)
{
    add_process(false, 100 * MB, 50 * MB);
    add_process(true, 100 * MB, 50 * MB);
    ck_assert_int_eq(peak_after(1), 100);
    rss[1].anonymous += 30 * MB;
    ck_assert_int_eq(peak_after(1), 130);
    ck_assert_int_eq(pss_reads, 0);
}
END_TEST

START_TEST(pages_that_a_fork_copies_are_noticed_at_once)
{
    add_process(false, 100 * MB, 50 * MB);
    add_process(true, 100 * MB, 50 * MB);
    ck_assert_int_eq(peak_after(3), 100);
    processes[1].minor_faults += 100 * MB / PAGE;
    pss[0].anonymous = pss[1].anonymous = 100 * MB;
    ck_assert_int_eq(peak_after(2), 200);
}
END_TEST

START_TEST(a_child_of_vfork_is_not_counted_beside_its_parent)
{
    add_process(false, 100 * MB, 100 * MB);
    add_process(true, 100 * MB, 100 * MB);
    rss[1] = rss[0];
    ck_assert_int_eq(peak_after(10), 100);
    ck_assert_int_gt(pss_reads, 0);
}
END_TEST

static void end_parent_after_its_read(void)
{
    if (pss_reads == 2) {
        rss[0] = pss[0] = (struct footprint){0};
        pss[1].anonymous = 100 * MB;
    }
}

START_TEST(pss_is_discarded_if_a_process_frees_shared_pages_meanwhile)
{
    add_process(false, 100 * MB, 50 * MB);
    add_process(true, 100 * MB, 50 * MB);
    on_pss_read = end_parent_after_its_read;
    ck_assert_int_eq(peak_after(2), 100);
    ck_assert_int_eq(pss_reads, 2);
}
END_TEST

START_TEST(a_long_run_keeps_to_its_budget_and_to_a_short_series)
{
    add_process(false, 100 * MB, 50 * MB);
    add_process(true, 100 * MB, 50 * MB);
    peak_after(1000);
    rss[0].anonymous += 3 * MB;
    pss[0].anonymous += 3 * MB;
    peak_after(1);
    rss[0].anonymous -= 3 * MB;
    pss[0].anonymous -= 3 * MB;
    ck_assert_int_eq(peak_after(20000), 103);
    ck_assert_int_gt(pss_reads, 100);
    ck_assert_int_le(cpu_time_ns(), now_ns / 300);
    ck_assert_uint_le(run.memory_count, 512);

    size_t peaks = 0;

    for (size_t i = 0; i < run.memory_count; i++)
        peaks += run.memory[i].bytes == run.tree_memory_bytes;
    ck_assert_uint_eq(peaks, 1);
}
END_TEST

START_TEST(one_process_reads_as_the_kernel_counted_it)
{
    add_process(false, 100 * MB, 100 * MB);
    run.max_rss_bytes = 120 * MB;
    ck_assert_int_eq(peak_after(2), 120);
}
END_TEST

START_TEST(the_peak_is_a_lower_bound_while_pss_cannot_be_read)
{
    add_process(false, 100 * MB, 0);
    add_process(true, 100 * MB, 0);
    ck_assert_int_eq(peak_after(3), 100);
    ck_assert(run.memory_lower_bound);
    run.memory_lower_bound = false;
    pss[0].anonymous = pss[1].anonymous = 100 * MB;
    ck_assert_int_eq(peak_after(1), 200);
    ck_assert(!run.memory_lower_bound);
}
END_TEST

START_TEST(and_if_a_process_is_too_large_to_read_so_early)
{
    add_process(false, 8000 * MB, 8000 * MB);
    add_process(true, 8000 * MB, 8000 * MB);
    ck_assert_int_eq(peak_after(3), 8000);
    ck_assert(run.memory_lower_bound && !pss_reads);
}
END_TEST

START_TEST(and_if_any_walk_missed_a_process)
{
    add_process(false, 100 * MB, 100 * MB);
    tree.is_partial = true;
    peak_after(1);
    tree.is_partial = run.memory_lower_bound = false;
    peak_after(1);
    ck_assert(run.memory_lower_bound);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, programs_add_up_without_reading_pss);
    tcase_add_test(tests, a_fork_counts_for_what_it_gains);
    tcase_add_test(tests, pages_that_a_fork_copies_are_noticed_at_once);
    tcase_add_test(tests, a_child_of_vfork_is_not_counted_beside_its_parent);
    tcase_add_test(tests, pss_is_discarded_if_a_process_frees_shared_pages_meanwhile);
    tcase_add_test(tests, a_long_run_keeps_to_its_budget_and_to_a_short_series);
    tcase_add_test(tests, one_process_reads_as_the_kernel_counted_it);
    tcase_add_test(tests, the_peak_is_a_lower_bound_while_pss_cannot_be_read);
    tcase_add_test(tests, and_if_a_process_is_too_large_to_read_so_early);
    tcase_add_test(tests, and_if_any_walk_missed_a_process);
}
