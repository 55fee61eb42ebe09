/* The real shuffle, stopping rule and verdict, on a simulated machine with a fixed seed. */
#include "config.h"

#include <math.h>

#include "bench/schedule.h"
#include "suite.h"

struct machine {
    double ns[3]; /* of each command; 0 if there is no third */
    double noise;
    bool moody; /* it drifts, stalls, and slows whatever comes first in a round */
    struct limits limits;
    struct compare_options standard;
};

struct outcome {
    struct stw_comparison comparisons[2];
    int64_t rounds;
    int64_t elapsed_ns;
};

static uint64_t seed = 1;

static double uniform(void)
{
    return (double)random_below(&seed, 1000000) / 1e6;
}

static struct machine machine_of(double first_ns, double second_ns, double noise)
{
    return (struct machine){.ns = {first_ns, second_ns},
                            .noise = noise,
                            .limits.gate_percent = (double)NAN,
                            .standard = COMPARE_DEFAULTS};
}

static struct outcome simulate(struct machine machine)
{
    size_t count = machine.ns[2] > 0 ? 3 : 2, turns[] = {0, 1, 2};
    struct stw_report report = {0};
    struct series series = {&report, &machine.standard, &machine.limits, .only = 0};
    struct outcome outcome = {0};
    double pace = 1;

    machine.standard.paired = true;
    machine.standard.comparisons = count - 1;
    for (size_t i = 0; i < count; i++)
        stw_report_add_result(&report, "command", (const char *[]){NULL});
    do {
        shuffle(&seed, turns, count);
        for (size_t i = 0; i < count; i++) {
            struct stw_run *run = stw_result_add_run(&report.results[turns[i]]);
            double ns = machine.ns[turns[i]] * (1 + machine.noise * (uniform() - uniform()));

            if (machine.moody) {
                pace *= exp((uniform() - 0.5) / 50);
                ns *= pace * (i ? 1 : 1.03) * (uniform() < 0.05 ? 3 : 1);
            }
            run->wall_ns = (int64_t)ns;
            run->round = series.rounds;
            series.elapsed_ns += run->wall_ns;
        }
        series.rounds++;
    } while (!series_is_done(&series));
    for (size_t i = 1; i < count; i++)
        outcome.comparisons[i - 1] = judge(&report, 0, i, &machine.standard);
    outcome.rounds = series.rounds;
    outcome.elapsed_ns = series.elapsed_ns;
    stw_report_clear(&report);
    return outcome;
}

static bool differs(const struct stw_comparison *comparison)
{
    return comparison->verdict == STW_FASTER || comparison->verdict == STW_SLOWER;
}

/* With two commands and with three, on a calm machine and a moody one. */
START_TEST(identical_commands_differ_in_at_most_one_of_a_hundred)
{
    struct machine machine = machine_of(2e7, 2e7, 0.02);
    int wrong = 0;

    machine.ns[2] = _i & 1 ? 2e7 : 0;
    machine.moody = _i & 2;
    machine.standard.margin = 0;
    for (int trial = 0; trial < 1500; trial++) {
        struct outcome outcome = simulate(machine);

        wrong += differs(&outcome.comparisons[0]) || differs(&outcome.comparisons[1]);
    }
    ck_assert_int_le(wrong, 15);
}
END_TEST

START_TEST(five_percent_is_found_soon_and_the_interval_holds)
{
    int64_t elapsed_ns = 0;
    int missed = 0;

    for (int trial = 0; trial < 500; trial++) {
        struct outcome outcome = simulate(machine_of(1e7, 1.05e7, 0.04));

        ck_assert_int_eq(outcome.comparisons[0].verdict, STW_SLOWER);
        missed += outcome.comparisons[0].low > 1.05 || outcome.comparisons[0].high < 1.05;
        elapsed_ns += outcome.elapsed_ns;
    }
    ck_assert_int_le(missed, 5);
    ck_assert_int_lt(elapsed_ns / 500, 1500000000);
}
END_TEST

START_TEST(each_verdict_can_be_reached)
{
    struct outcome faster = simulate(machine_of(2e7, 1e7, 0.01));
    struct outcome same = simulate(machine_of(1e7, 1.002e7, 0.002));
    struct outcome open = simulate(machine_of(1e7, 1e7, 0.5));

    ck_assert_int_eq(faster.comparisons[0].verdict, STW_FASTER);
    ck_assert_int_eq(faster.rounds, 11);
    ck_assert_int_eq(same.comparisons[0].verdict, STW_SAME);
    ck_assert_int_eq(same.rounds, 11);
    ck_assert_int_eq(open.comparisons[0].verdict, STW_INCONCLUSIVE);
    ck_assert_int_gt(open.elapsed_ns, 4900000000);
    ck_assert_int_lt(open.elapsed_ns, 5100000000);
}
END_TEST

START_TEST(limits_bound_the_rounds)
{
    struct machine slow = machine_of(6e10, 6e10, 0.5);
    struct machine clear = machine_of(1e7, 2e7, 0.01);

    ck_assert_int_eq(simulate(slow).rounds, 11);
    slow.limits.min_runs = 3;
    ck_assert_int_eq(simulate(slow).rounds, 3);
    ck_assert_int_eq(simulate(slow).comparisons[0].method, STW_SINGLE);
    slow.limits.budget_ns = INT64_C(6000000000000);
    slow.limits.max_runs = 20;
    ck_assert_int_eq(simulate(slow).rounds, 20);
    clear.limits.min_runs = 40;
    ck_assert_int_eq(simulate(clear).rounds, 40);
}
END_TEST

START_TEST(a_gate_keeps_it_running_until_the_threshold_is_decided)
{
    struct machine machine = machine_of(1e6, 1.2e6, 0.02);

    for (int trial = 0; trial < 50; trial++) {
        machine.limits.gate_percent = trial % 2 ? 19.5 : 20.5;

        struct outcome outcome = simulate(machine);

        ck_assert_int_eq(is_shown_slower(outcome.comparisons, machine.limits.gate_percent),
                         trial % 2);
    }
}
END_TEST

START_TEST(every_order_is_as_likely)
{
    int seen[9] = {0};

    for (int i = 0; i < 60000; i++) {
        size_t turns[] = {0, 1, 2};

        shuffle(&seed, turns, 3);
        seen[3 * turns[0] + turns[1]]++;
    }
    for (size_t i = 0; i < 9; i++)
        ck_assert_int_le(abs(seen[i] - (i % 4 ? 10000 : 0)), 400);
}
END_TEST

START_TEST(an_unpaired_difference_must_clear_the_margin)
{
    struct stw_estimate slight = {1.02, 1.005, 1.04};

    ck_assert_int_eq(verdict_of(&slight, 0.01, true), STW_SLOWER);
    ck_assert_int_eq(verdict_of(&slight, 0.01, false), STW_INCONCLUSIVE);
    ck_assert_int_eq(verdict_of(&slight, 0.05, true), STW_SAME);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, identical_commands_differ_in_at_most_one_of_a_hundred, 0, 4);
    tcase_add_test(tests, five_percent_is_found_soon_and_the_interval_holds);
    tcase_add_test(tests, each_verdict_can_be_reached);
    tcase_add_test(tests, limits_bound_the_rounds);
    tcase_add_test(tests, a_gate_keeps_it_running_until_the_threshold_is_decided);
    tcase_add_test(tests, every_order_is_as_likely);
    tcase_add_test(tests, an_unpaired_difference_must_clear_the_margin);
}
