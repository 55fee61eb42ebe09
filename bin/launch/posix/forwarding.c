#include "config.h"

#include <signal.h>

#include "launch/posix/forwarding.h"

void forwarding_receive(struct forwarding *state, unsigned by_stepwatch, unsigned by_keeper,
                        uint64_t now_ns)
{
    state->by_stepwatch |= by_stepwatch;
    state->by_keeper |= by_keeper;

    unsigned pending = state->by_stepwatch | state->by_keeper;

    if (pending && !state->syncing && !state->sync_ns)
        state->sync_ns = now_ns + FORWARDING_DELAY_NS;
    if (pending & SIGNAL_BIT(SIGTSTP))
        state->stop_requested = true;
}

bool forwarding_begin_sync(struct forwarding *state, bool command_runs, uint64_t now_ns)
{
    if (!state->sync_ns || now_ns < state->sync_ns)
        return false;
    state->sync_ns = 0;
    if (command_runs)
        state->syncing = state->by_stepwatch | state->by_keeper;
    /* If the command has not started yet, this schedules another try. */
    forwarding_receive(state, 0, 0, now_ns);
    return state->syncing != 0;
}

struct forwarding_decision forwarding_end_sync(struct forwarding *state, uint64_t now_ns)
{
    unsigned dropped = state->resumed ? SIGNAL_BIT(SIGTSTP) : 0;
    unsigned decided = state->syncing & ~dropped;
    unsigned by_both = state->by_stepwatch & state->by_keeper;

    if (state->resumed)
        state->resumed = state->stop_requested = false;
    state->by_stepwatch &= ~(decided | dropped);
    state->by_keeper &= ~(decided | dropped);
    state->syncing = 0;
    forwarding_receive(state, 0, 0, now_ns);
    return (struct forwarding_decision){decided & ~by_both, decided & by_both};
}

bool forwarding_should_stop(const struct forwarding *state, int signal, bool has_timeout)
{
    return (signal == SIGTSTP || signal == SIGSTOP) && (state->stop_requested || !has_timeout);
}
