/* The decisions of the signal protocol, with a made-up clock and no processes. */
#include "config.h"

#include <signal.h>

#include "launch/posix/forwarding.h"
#include "suite.h"

#define TERM SIGNAL_BIT(SIGTERM)
#define HUP SIGNAL_BIT(SIGHUP)
#define TSTP SIGNAL_BIT(SIGTSTP)
#define CONT SIGNAL_BIT(SIGCONT)

static struct forwarding state;
static uint64_t now_ns;

static void reset(void)
{
    state = (struct forwarding){0};
    now_ns = 1000;
}

static void receive(unsigned by_stepwatch, unsigned by_keeper)
{
    forwarding_receive(&state, by_stepwatch, by_keeper, now_ns);
}

static bool syncs_after_delay(void)
{
    now_ns += FORWARDING_DELAY_NS;
    return forwarding_begin_sync(&state, true, now_ns);
}

static void expect_decision(unsigned to_command, unsigned to_group)
{
    struct forwarding_decision decision = forwarding_end_sync(&state, now_ns);

    ck_assert_uint_eq(decision.to_command, to_command);
    ck_assert_uint_eq(decision.to_group, to_group);
}

START_TEST(a_signal_to_one_process_alone_is_forwarded_once)
{
    receive(TERM, HUP);
    ck_assert(syncs_after_delay());
    expect_decision(TERM | HUP, 0);
    ck_assert(!syncs_after_delay());
}
END_TEST

/* The second report comes during the delay, or as late as the keeper's answer. */
START_TEST(a_signal_to_the_group_is_recognised_in_any_order)
{
    unsigned first = _i & 1 ? TERM : 0;
    bool is_late = _i & 2;

    receive(first, first ^ TERM);
    ck_assert(!forwarding_begin_sync(&state, true, now_ns + FORWARDING_DELAY_NS - 1));
    if (!is_late)
        receive(first ^ TERM, first);
    ck_assert(syncs_after_delay());
    if (is_late)
        receive(first ^ TERM, first);
    expect_decision(0, TERM);
    ck_assert(!syncs_after_delay());
}
END_TEST

START_TEST(a_signal_during_a_round_waits_for_the_next)
{
    receive(TERM, 0);
    ck_assert(syncs_after_delay());
    receive(HUP, 0);
    ck_assert(!syncs_after_delay());
    expect_decision(TERM, 0);
    receive(0, HUP);
    ck_assert(syncs_after_delay());
    expect_decision(0, HUP);
}
END_TEST

START_TEST(a_signal_before_the_command_starts_is_kept_for_it)
{
    receive(TERM, 0);
    now_ns += FORWARDING_DELAY_NS;
    ck_assert(!forwarding_begin_sync(&state, false, now_ns));
    ck_assert(syncs_after_delay());
    expect_decision(TERM, 0);
}
END_TEST

START_TEST(a_stop_that_is_over_does_not_stop_the_command_again)
{
    receive(TSTP, 0);
    state.resumed = true;
    receive(CONT, 0);
    ck_assert(syncs_after_delay());
    expect_decision(CONT, 0);
    ck_assert(!forwarding_should_stop(&state, SIGSTOP, true));
    ck_assert(!syncs_after_delay());
    receive(TSTP, 0);
    ck_assert(syncs_after_delay());
    expect_decision(TSTP, 0);
}
END_TEST

START_TEST(a_timeout_keeps_stepwatch_awake_unless_it_is_told_to_stop)
{
    ck_assert(forwarding_should_stop(&state, SIGSTOP, false));
    ck_assert(!forwarding_should_stop(&state, SIGTTIN, false));
    ck_assert(!forwarding_should_stop(&state, SIGSTOP, true));
    receive(0, TSTP);
    ck_assert(forwarding_should_stop(&state, SIGTSTP, true));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, reset, NULL);
    tcase_add_test(tests, a_signal_to_one_process_alone_is_forwarded_once);
    tcase_add_loop_test(tests, a_signal_to_the_group_is_recognised_in_any_order, 0, 4);
    tcase_add_test(tests, a_signal_during_a_round_waits_for_the_next);
    tcase_add_test(tests, a_signal_before_the_command_starts_is_kept_for_it);
    tcase_add_test(tests, a_stop_that_is_over_does_not_stop_the_command_again);
    tcase_add_test(tests, a_timeout_keeps_stepwatch_awake_unless_it_is_told_to_stop);
}
