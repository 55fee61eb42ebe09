/* The signal protocol, on POSIX systems. forwarding.c makes its decisions, with no system call;
 * signals.c and the keeper carry them out.
 *
 * The aim. A signal must reach the command exactly once, as it would untimed. Three processes
 * share one process group: stepwatch, the keeper and the command. A signal sent to the group (by a
 * terminal, say) has reached the command already. One sent to stepwatch alone has not, nor has one
 * sent to the keeper alone, which the command takes for its parent. Those must be forwarded.
 *
 * Telling them apart. A receiver cannot ask whether a signal was sent to its group. So the keeper
 * reports each signal that it receives, and one that both it and stepwatch received counts as sent
 * to the group. The two reports arrive in no fixed order, hence these steps:
 *
 *  1. The first report of a signal starts a delay of 10 ms, because some senders, such as
 *     timeout(1), signal stepwatch first and its group just after.
 *  2. After the delay, stepwatch asks the keeper to synchronise, and remembers which signals are
 *     pending at that moment.
 *  3. The keeper reports all that it has received so far, and then sends KEEPER_SYNCED.
 *  4. Stepwatch now knows who received each remembered signal. It forwards those that only one of
 *     the two received. The others it forwards only if the command has moved to a process group of
 *     its own, and then to that group. Signals that came after step 2 wait for the next round.
 *
 * The keeper discards what it received before the command started, so that stepwatch forwards its
 * own copy. A signal that was ignored when stepwatch started stays ignored, and is not forwarded.
 * During a run that can report its progress, SIGUSR1 asks for that report and is not forwarded.
 *
 * Job control. The shell watches stepwatch, so stepwatch stops only after the command has. The
 * keeper sends KEEPER_STOPPED, and stepwatch raises the same signal on itself. If someone then
 * continues the command alone, the keeper continues stepwatch. A stopped stepwatch cannot enforce a
 * time-out, so with one it stops only if it or the keeper was sent SIGTSTP. Reports of that SIGTSTP
 * may still be on their way when stepwatch continues; they are dropped at the next step 4, or they
 * would stop the command again. SIGTTIN and SIGTTOU stop the whole group and need none of this. A
 * benchmark catches neither SIGTSTP nor SIGCONT, and repeats a run that was stopped.
 *
 * Ending. SIGINT, SIGQUIT, SIGTERM and SIGHUP do not end stepwatch: it waits for the command, and
 * reports. Once the command has ended, one of them leaves five seconds to write the report.
 */
#ifndef STW_FORWARDING_H
#define STW_FORWARDING_H

#include <stdbool.h>
#include <stdint.h>

/* A set of signals is an unsigned with this bit for each. All that are forwarded are below 32. */
#define SIGNAL_BIT(signal) (1U << (signal))

enum {
    FORWARDING_DELAY_NS = 10000000
};

/* All zeros is a valid start. */
struct forwarding {
    unsigned by_stepwatch; /* the pending signals that stepwatch received */
    unsigned by_keeper;    /* and those that the keeper received */
    unsigned syncing;      /* those that the current round will decide on */
    uint64_t sync_ns;      /* when the next round is due; 0 if none is */
    bool stop_requested;   /* SIGTSTP was received, and its stop is not over */
    bool resumed;          /* stepwatch has stopped and continued since the last round */
};

struct forwarding_decision {
    unsigned to_command; /* signals that have not reached the command */
    unsigned to_group;   /* signals that reached all of stepwatch's process group */
};

/* Step 1: adds the signals that each process has received. Either set may be empty. */
void forwarding_receive(struct forwarding *state, unsigned by_stepwatch, unsigned by_keeper,
                        uint64_t now_ns);

/* Step 2: returns whether to ask the keeper to synchronise now. */
bool forwarding_begin_sync(struct forwarding *state, bool command_runs, uint64_t now_ns);

/* Step 4. */
struct forwarding_decision forwarding_end_sync(struct forwarding *state, uint64_t now_ns);

/* Whether stepwatch should stop too, now that this signal has stopped the command. */
bool forwarding_should_stop(const struct forwarding *state, int signal, bool has_timeout);

#endif
