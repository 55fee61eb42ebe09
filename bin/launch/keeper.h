/* The keeper: a small process between stepwatch and the command, on POSIX systems.
 *
 * It starts the command and does nothing but wait for it, so neither stepwatch's size nor its work
 * enters the figures. Its descendants are the run's processes and no others. And as it shares the
 * command's process group, what it hears tells a signal to the group from one to stepwatch alone.
 */
#ifndef STW_KEEPER_H
#define STW_KEEPER_H

#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "launch/launch.h"

/* Memory that both share. A plain field is complete before the news that tells of it. */
struct board {
    atomic_int keeper;
    atomic_int command;    /* 0 until it exists */
    atomic_int stopped_by; /* the signal, while the command is stopped */
    atomic_int parked;     /* stepwatch has stopped itself too, or is about to */
    atomic_int asked;      /* for NEWS_ECHO */
    atomic_int ended;
    uint64_t started_ns;
    uint64_t ended_ns;
    int error; /* why the command could not be started */
    int status;
    bool suspended;      /* it was stopped as by Ctrl-Z */
    bool alone;          /* it left no process behind */
    struct rusage usage; /* of all that have ended */
};

/* What the keeper sends: one of these, or else the number of a signal that it received. */
enum {
    NEWS_ECHO = 240,
    NEWS_STOPPED,
    NEWS_ENDED,
};

struct keeper {
    struct board *board;
    int socket;
    pid_t child;
};

/* All signals must be blocked; `mask` is the one for commands. */
void keeper_open(struct keeper *keeper, bool once, const sigset_t *mask);

/* `settings` are NAME=value, each ended by a NUL; those of the job come after them. */
void keeper_start(struct keeper *keeper, const struct job *job, const char *settings, size_t size);

/* Waits for the next news. */
int keeper_news(struct keeper *keeper);

/* Asks for NEWS_ECHO, which comes after every signal that the keeper has received so far. */
void keeper_ask(struct keeper *keeper);

/* After a run that was not alone: adds those that have ended since to the usage. */
void keeper_recount(struct keeper *keeper);

/* After such a run: lets go of what is left, so that it is no part of the next. */
void keeper_release(struct keeper *keeper);

void keeper_close(struct keeper *keeper);

#endif
