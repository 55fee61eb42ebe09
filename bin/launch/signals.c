#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "launch/descriptors.h"
#include "launch/signals.h"
#include "util/cli.h"

enum {
    ENDING_SIGNALS = 4, /* the first of the list */
    /* Some senders, such as timeout(1), signal stepwatch and then its group. */
    PATIENCE_NS = 10000000,
    LAST_REPORT_SECONDS = 5,
};

const int passed_signals[] = {SIGINT,  SIGQUIT, SIGTERM, SIGHUP, SIGUSR1,
                              SIGUSR2, SIGALRM, SIGTSTP, SIGCONT};
const size_t passed_signal_count = STW_COUNT(passed_signals);

static atomic_uint received;
static atomic_int interrupted;
static atomic_int wake_end;
static atomic_int only_report_left;

static unsigned bit_of(int signal)
{
    for (size_t i = 0; i < STW_COUNT(passed_signals); i++)
        if (passed_signals[i] == signal)
            return 1U << i;
    return 0;
}

static void notice_ending(int signal)
{
    if (bit_of(signal) < 1U << ENDING_SIGNALS)
        interrupted = signal;
}

static const struct sigaction by_default = {.sa_handler = SIG_DFL};

static void on_signal(int signal)
{
    int saved = errno;

    /* The report gets its chance, but one that nobody reads must not keep stepwatch for good. */
    if (bit_of(signal) < 1U << ENDING_SIGNALS && atomic_exchange(&only_report_left, false)) {
        sigaction(SIGALRM, &by_default, NULL);
        alarm(LAST_REPORT_SECONDS);
    }
    received |= bit_of(signal);
    notice_ending(signal);
    (void)!write(wake_end, "", 1);
    errno = saved;
}

static const struct sigaction catching = {.sa_handler = on_signal, .sa_flags = SA_RESTART};

void signals_open(struct signals *signals, bool once)
{
    int ends[2];

    open_pair(PAIR_PIPE, ends);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    *signals = (struct signals){.wake = ends[0], .once = once};
    wake_end = ends[1];
    received = 0;
    interrupted = 0;
    for (size_t i = 0; i < passed_signal_count; i++) {
        int signal = passed_signals[i];
        struct sigaction before;

        if (!once && (signal == SIGTSTP || signal == SIGCONT))
            continue;
        sigaction(signal, &catching, &before);
        if (before.sa_handler == SIG_IGN)
            sigaction(signal, &before, NULL);
        else
            signals->caught |= 1U << i;
    }
}

int signals_interrupted(void)
{
    if (interrupted)
        received = 0;
    return interrupted;
}

void signals_carry_on(void)
{
    interrupted = 0;
}

static void take_received(struct signals *signals)
{
    signals->own |= atomic_exchange(&received, 0);
    if ((signals->own | signals->heard) && !signals->asked && !signals->ask_ns)
        signals->ask_ns = stw_system_clock_ns() + PATIENCE_NS;
    signals->told_to_stop |= ((signals->own | signals->heard) & bit_of(SIGTSTP)) != 0;
}

void signals_attend(struct signals *signals, struct keeper *keeper)
{
    char bytes[64];

    (void)!read(signals->wake, bytes, sizeof bytes);
    take_received(signals);
    if (!signals->ask_ns || stw_system_clock_ns() < signals->ask_ns)
        return;
    signals->ask_ns = 0;
    if (keeper->board->command && !keeper->board->ended &&
        (signals->asked = signals->own | signals->heard))
        keeper_ask(keeper);
    take_received(signals);
}

static void pass_on(const struct board *board, int signal, bool group_had_it)
{
    pid_t command = board->command;

    if (board->ended || (signal == SIGCONT && !board->stopped_by))
        return;
    if (!group_had_it)
        kill(command, signal);
    /* Untimed, a command that makes a group of its own would have been the job's group. */
    else if (getpgid(command) == command && signal != SIGUSR1)
        kill(-command, signal);
}

static void forget(struct signals *signals, unsigned bits)
{
    signals->own &= ~bits;
    signals->heard &= ~bits;
    signals->asked &= ~bits;
}

void signals_hear(struct signals *signals, struct keeper *keeper, int news, bool reports)
{
    if (bit_of(news) & signals->caught) {
        signals->heard |= bit_of(news);
        notice_ending(news);
    }
    take_received(signals);
    if (news != NEWS_ECHO)
        return;
    /* Only now is all word in of the stop that has been obeyed. */
    if (signals->resumed) {
        forget(signals, bit_of(SIGTSTP));
        signals->resumed = signals->told_to_stop = false;
    }
    for (size_t i = 0; i < passed_signal_count; i++) {
        if (!(signals->asked >> i & 1))
            continue;
        if (passed_signals[i] == SIGUSR1 && reports)
            signals->wants_report = true;
        else
            pass_on(keeper->board, passed_signals[i], (signals->own & signals->heard) >> i & 1);
    }
    forget(signals, signals->asked);
    take_received(signals);
}

bool signals_should_stop(struct signals *signals, const struct keeper *keeper, bool has_timeout)
{
    int signal = keeper->board->stopped_by;

    take_received(signals);
    /* The terminal's two stop the whole group anyway. A time-out needs stepwatch awake. */
    return signals->once && (signal == SIGTSTP || signal == SIGSTOP) &&
           (signals->told_to_stop || !has_timeout);
}

void signals_stop(struct signals *signals, struct keeper *keeper)
{
    struct sigaction before;

    sigaction(SIGTSTP, &by_default, &before);
    keeper->board->parked = true;

    int signal = keeper->board->stopped_by;

    if (signal)
        raise(signal);
    keeper->board->parked = false;
    sigaction(SIGTSTP, &before, NULL);
    signals->resumed = true;
    take_received(signals);
}

void signals_end_run(struct signals *signals)
{
    only_report_left = signals->once;
    forget(signals, ~0U);
    signals->ask_ns = 0;
    signals->told_to_stop = signals->wants_report = false;
}

void signals_close(struct signals *signals)
{
    for (size_t i = 0; i < passed_signal_count; i++)
        if (signals->caught >> i & 1)
            sigaction(passed_signals[i], &by_default, NULL);
    close(signals->wake);
    close(wake_end);
}
