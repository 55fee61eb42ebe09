/* The kernel counts a process's pages as it goes, but finds out which are shared only by visiting
 * each. So samples follow the counts: what a process gains is its own, and what a fork starts with
 * is its parent's. That never reads too high. Only where it could be much too low are the
 * processes weighed page by page, within a budget. */
#include "config.h"

#include <time.h>

#include "observe/memory.h"
#include "util/cli.h"

enum {
    MOST_SAMPLES = 512,
    FIRST_SLOT_NS = 10000000,
    WORTH_WEIGHING = 4 << 20, /* bytes in doubt */
    WORTH_WATCHING = 1 << 20, /* bytes of a process that it could copy */
    WEIGHED_A_NS = 64,        /* bytes, roughly */
    BUDGET_PARTS = 300,       /* weighing takes one in so many of the time */
    ADVANCE_NS = 20000000,    /* and may borrow this much, so that a short run is right too */
};

struct holder {
    int pid;
    bool borrowed; /* it runs in its parent's memory, as after vfork */
    struct footprint resident;
    struct footprint share; /* of the tree's memory */
    int64_t faulted;        /* bytes, or 0 if that was not read */
    int64_t copied;         /* at a guess, from faults that it did not grow by */
};

int64_t thread_time_ns(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

static int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t total(struct footprint footprint)
{
    return footprint.own + footprint.mapped;
}

static int by_pid(const void *a, const void *b)
{
    return ((const struct holder *)a)->pid - ((const struct holder *)b)->pid;
}

static void follow(struct holder *now, const struct holder *before)
{
    if (!before) {
        now->share.own = tree_is_fork(now->pid) ? 0 : now->resident.own;
        /* Had it run a program since it was counted, the count was its parent's. */
        if (now->share.own && tree_resident(now->pid, &now->resident))
            now->share.own = now->resident.own;
        else
            now->share.own = 0;
        return;
    }
    now->share.own = most(0, before->share.own + now->resident.own - before->resident.own);
    now->share.mapped =
        most(0, before->share.mapped - most(0, before->resident.mapped - now->resident.mapped));
}

/* A shared page that is written to gets copied, which shows in no count but that of faults. */
static void guess_copied(struct holder *now, const struct holder *before)
{
    now->faulted = tree_faulted(now->pid);
    if (before && before->faulted) {
        int64_t grown = most(0, total(now->resident) - total(before->resident));

        now->copied = before->copied + most(0, now->faulted - before->faulted - grown);
    } else if (!now->share.own) {
        now->copied = now->faulted;
    }
    now->copied = now->copied < now->resident.own ? now->copied : now->resident.own;
}

static void count_pages(struct sampler *sampler, const struct members *members)
{
    struct holder *holders = calloc(members->count, sizeof *holders);

    need(holders);
    for (size_t i = 0; i < members->count; i++) {
        struct holder *holder = &holders[i];
        size_t parent = members->list[i].parent;

        holder->pid = members->list[i].pid;
        if (!tree_resident(holder->pid, &holder->resident))
            continue;
        holder->borrowed =
            parent != SIZE_MAX &&
            !memcmp(&holder->resident, &holders[parent].resident, sizeof holder->resident);

        const struct holder *before =
            sampler->count
                ? bsearch(holder, sampler->holders, sampler->count, sizeof *holder, by_pid)
                : NULL;

        follow(holder, before);
        if (members->count > 1 && holder->resident.own >= WORTH_WATCHING)
            guess_copied(holder, before);
    }
    qsort(holders, members->count, sizeof *holders, by_pid);
    free(sampler->holders);
    sampler->holders = holders;
    sampler->count = members->count;
}

/* Files may be the same in all processes, so unweighed they count as those of the largest. */
static int64_t estimate(const struct sampler *sampler)
{
    struct footprint sum = {0};
    int64_t most_mapped = 0;

    for (size_t i = 0; i < sampler->count; i++) {
        sum.own += sampler->holders[i].share.own;
        sum.mapped += sampler->holders[i].share.mapped;
        most_mapped = most(most_mapped, sampler->holders[i].resident.mapped);
    }
    return sum.own + most(sum.mapped, most_mapped);
}

/* A process that lets go of shared pages meanwhile raises the shares of those weighed after it, so
 * the result then counts for nothing. */
static bool weigh(struct sampler *sampler, int64_t all_bytes, const _Atomic int *ended)
{
    struct holder *weighed = calloc(sampler->count, sizeof *weighed);
    int64_t shrunk = 0;

    need(weighed);
    for (size_t i = 0; i < sampler->count && !*ended; i++) {
        struct footprint share;

        weighed[i] = sampler->holders[i];
        if (!weighed[i].borrowed && tree_proportional(weighed[i].pid, &share))
            weighed[i].share = share;
    }
    for (size_t i = 0; i < sampler->count && !*ended; i++) {
        tree_resident(weighed[i].pid, &weighed[i].resident);
        shrunk += most(0, total(sampler->holders[i].resident) - total(weighed[i].resident));
    }

    bool sound = !*ended && shrunk <= all_bytes / 100;

    if (sound)
        memcpy(sampler->holders, weighed, sampler->count * sizeof *weighed);
    free(weighed);
    return sound;
}

static int64_t weigh_if_due(struct sampler *sampler, int64_t at_ns, const _Atomic int *ended)
{
    int64_t bytes = 0;
    int64_t largest = 0;
    int64_t level = 0;

    for (size_t i = 0; i < sampler->count; i++) {
        bytes += total(sampler->holders[i].resident);
        level += total(sampler->holders[i].resident) + sampler->holders[i].copied;
        largest = most(largest, total(sampler->holders[i].resident));
    }

    int64_t budget = at_ns / BUDGET_PARTS - sampler->weighing_ns;
    bool in_doubt = bytes - estimate(sampler) > most(WORTH_WEIGHING, bytes / 32);
    bool new_level = llabs(level - sampler->last_level) <= bytes / 64 &&
                     level > sampler->weighed_level + bytes / 16;
    /* One process cannot be given up half way, and the run might end meanwhile. */
    bool brief = largest / WEIGHED_A_NS < most(ADVANCE_NS, at_ns / BUDGET_PARTS);
    int64_t allowance = budget + (new_level ? ADVANCE_NS : 0);

    sampler->last_level = level;
    /* The level can miss copies, so even a steady tree is weighed now and then. */
    if (!in_doubt || !brief || allowance < (new_level ? 0 : bytes / WEIGHED_A_NS))
        return 0;

    int64_t started = thread_time_ns();

    if (weigh(sampler, bytes, ended))
        sampler->weighed_level = most(sampler->weighed_level, level);

    int64_t spent = thread_time_ns() - started;

    sampler->weighing_ns += spent;
    return spent;
}

static size_t keep_highest(struct stw_memory_sample *series, size_t count,
                           struct stw_memory_sample sample, int64_t slot_ns)
{
    if (!count || series[count - 1].at_ns / slot_ns != sample.at_ns / slot_ns)
        series[count++] = sample;
    else if (sample.bytes >= series[count - 1].bytes)
        series[count - 1] = sample;
    return count;
}

static void add_sample(struct sampler *sampler, struct stw_run *run,
                       struct stw_memory_sample sample)
{
    sampler->slot_ns = most(sampler->slot_ns, FIRST_SLOT_NS);
    while (run->memory_count >= MOST_SAMPLES) {
        size_t count = 0;

        sampler->slot_ns *= 2;
        for (size_t i = 0; i < run->memory_count; i++)
            count = keep_highest(run->memory, count, run->memory[i], sampler->slot_ns);
        run->memory_count = count;
    }
    need(STW_APPEND(run->memory, run->memory_count));
    run->memory_count = keep_highest(run->memory, run->memory_count - 1, sample, sampler->slot_ns);
}

int64_t sampler_take(struct sampler *sampler, const struct members *members, int64_t at_ns,
                     const _Atomic int *ended, struct stw_run *run)
{
    if (!members->count)
        return 0;
    count_pages(sampler, members);

    int64_t spent = weigh_if_due(sampler, at_ns, ended);
    int64_t bytes = estimate(sampler);

    if (bytes) {
        sampler->several |= members->count > 1;
        sampler->peak = most(sampler->peak, bytes);
        add_sample(sampler, run, (struct stw_memory_sample){at_ns, bytes});
    }
    return spent;
}

void sampler_store(const struct sampler *sampler, struct stw_run *run)
{
    /* The kernel's own peak for one process is exact, and no tree can have had less. */
    if (sampler->peak)
        run->tree_memory_bytes = sampler->several || run->max_rss_bytes == STW_ABSENT
                                     ? most(sampler->peak, run->max_rss_bytes)
                                     : run->max_rss_bytes;
}

void sampler_clear(struct sampler *sampler)
{
    free(sampler->holders);
    *sampler = (struct sampler){0};
}
