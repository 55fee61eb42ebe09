/* The real shuffle, stopping rule and verdict, on a simulated machine with a fixed seed. */
#include "config.h"

#include <math.h>

#include "bench/schedule.h"
#include "suite.h"

enum {
    MOST = 7
};

enum temper {
    CALM,
    MOODY,      /* It drifts, stalls, and slows whatever comes first in a round. */
    FIRST_SLOW, /* It slows whatever comes first, by far more than the noise. */
    TWO_SPEEDS, /* Each run takes one of two times, at random. */
    SLOWING,    /* Each run takes longer than the one before, by more than the noise. */
    TEMPERS
};

struct machine {
    double ns[MOST]; /* of each command; 0 after the last */
    double noise;
    enum temper temper;
    struct limits limits;
    struct compare_options standard;
};

struct outcome {
    struct stw_comparison comparisons[MOST - 1];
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
    return (struct machine){
        .ns = {first_ns, second_ns}, .noise = noise, .standard = COMPARE_DEFAULTS};
}

static void add_run(const struct machine *machine, struct series *series, size_t index,
                    int64_t round, bool first, double *pace)
{
    struct stw_run *run = stw_result_add_run(&series->report->results[index]);
    double ns = machine->ns[index] * (1 + machine->noise * (uniform() - uniform()));

    if (machine->temper == MOODY) {
        *pace *= exp((uniform() - 0.5) / 50);
        ns *= (first ? 1.03 : 1) * (uniform() < 0.05 ? 3 : 1);
    }
    if (machine->temper == SLOWING)
        *pace *= 1.03;
    if (machine->temper == FIRST_SLOW ? first : machine->temper == TWO_SPEEDS && uniform() < 0.5)
        ns *= 1.5;
    run->wall_ns = (int64_t)(ns * *pace);
    run->round = round;
    series->elapsed_ns += run->wall_ns;
}

static struct outcome simulate(struct machine machine)
{
    size_t count = 0, turns[MOST];
    struct stw_report report = {0};
    struct series series = {&report, &machine.standard, &machine.limits, .rounds = OPENING_ROUNDS};
    struct outcome outcome = {0};
    double pace = 1;

    for (; count < MOST && machine.ns[count] > 0; count++) {
        stw_report_add_result(&report, "command", (const char *[]){NULL});
        for (int64_t round = 0; round < OPENING_ROUNDS; round++)
            add_run(&machine, &series, count, round, !count && !round, &pace);
    }
    machine.standard.paired = true;
    machine.standard.comparisons = count - 1;
    for (; !series_is_done(&series); series.rounds++) {
        order_round(&seed, series.rounds, turns, count);
        for (size_t i = 0; i < count; i++)
            add_run(&machine, &series, turns[i], series.rounds, i == 0, &pace);
    }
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

/* In how many of these benchmarks any of the identical commands is called faster or slower. */
static int count_false_verdicts(struct machine machine, size_t commands, int trials)
{
    int wrong = 0;

    for (size_t i = 1; i < commands; i++)
        machine.ns[i] = machine.ns[0];
    machine.standard.margin = 0;
    for (int trial = 0; trial < trials; trial++) {
        struct outcome outcome = simulate(machine);
        bool any = false;

        for (size_t i = 1; i < commands; i++)
            any = any || differs(&outcome.comparisons[i - 1]);
        wrong += any;
    }
    return wrong;
}

/* With two commands and with three, on a calm machine and a moody one. */
START_TEST(identical_commands_differ_in_at_most_one_of_a_hundred)
{
    struct machine machine = machine_of(2e7, 2e7, 0.02);

    machine.temper = _i & 2 ? MOODY : CALM;
    ck_assert_int_le(count_false_verdicts(machine, _i & 1 ? 3 : 2, 1500), 15);
}
END_TEST

/* They are slow, so every verdict comes from the first rounds. */
START_TEST(and_so_do_slow_ones_on_any_machine)
{
    struct machine machine = machine_of(1e10, 1e10, 0.02);

    machine.temper = (enum temper)_i;
    ck_assert_int_le(count_false_verdicts(machine, 2, 3000), 30);
    ck_assert_int_le(count_false_verdicts(machine, MOST, 1500), 15);
    machine.limits.min_runs = machine.limits.max_runs = 6;
    ck_assert_int_le(count_false_verdicts(machine, 2, 3000), 30);
}
END_TEST

START_TEST(a_clear_difference_takes_six_rounds)
{
    for (int trial = 0; trial < 200; trial++) {
        struct machine machine = machine_of(1e10, 1.2e10, 0.03);
        size_t commands = 2 + (size_t)trial % (MOST - 1);

        for (size_t i = 2; i < commands; i++)
            machine.ns[i] = 1.2e10;

        struct outcome outcome = simulate(machine);

        ck_assert_int_eq(outcome.rounds, 6);
        for (size_t i = 1; i < commands; i++)
            ck_assert_int_eq(outcome.comparisons[i - 1].verdict, STW_SLOWER);
    }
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
    ck_assert_int_eq(faster.rounds, 6);
    ck_assert_int_eq(same.comparisons[0].verdict, STW_SAME);
    ck_assert_int_eq(same.rounds, 6);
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
    ck_assert_int_eq(simulate(slow).comparisons[0].runs_needed, 6);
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
        struct limit limit = {(char[]){"wall"}, trial % 2 ? 19.5 : 20.5};

        machine.limits.gate = (struct gate){.limits = &limit, .limit_count = 1};

        struct outcome outcome = simulate(machine);

        ck_assert_int_eq(outcome.comparisons->low > 1 + limit.percent / 100, trial % 2);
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
    tcase_add_loop_test(tests, and_so_do_slow_ones_on_any_machine, 0, TEMPERS);
    tcase_add_test(tests, a_clear_difference_takes_six_rounds);
    tcase_add_test(tests, five_percent_is_found_soon_and_the_interval_holds);
    tcase_add_test(tests, each_verdict_can_be_reached);
    tcase_add_test(tests, limits_bound_the_rounds);
    tcase_add_test(tests, a_gate_keeps_it_running_until_the_threshold_is_decided);
    tcase_add_test(tests, every_order_is_as_likely);
    tcase_add_test(tests, an_unpaired_difference_must_clear_the_margin);
}
