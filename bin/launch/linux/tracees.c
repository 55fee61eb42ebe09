#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/list.h"
#include "clock/clock.h"
#include "launch/linux/tracees.h"
#include "util/cli.h"

enum {
    MOST_UNWRITTEN_BYTES = 16384
};

long trace_request(int what, pid_t tid, uintptr_t data)
{
    /* The C libraries disagree on the type of the request in ptrace(). */
    return syscall(SYS_ptrace, what, tid, 0L, data);
}

int trace_seize(pid_t pid)
{
    return trace_request(PTRACE_SEIZE, pid, ALL_EVENTS) == 0 ? 0 : errno;
}

void trace_resume(pid_t tid, int signal)
{
    trace_request(PTRACE_CONT, tid, (uintptr_t)signal);
}

int64_t process_cpu_ns(pid_t pid)
{
    clockid_t clock;
    struct timespec used;

    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return -1;
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

/* Without stepwatch to read it, the log would only grow. */
void tracees_write_log(struct tracer *tracer)
{
    struct stw_buffer *unwritten = &tracer->unwritten;

    if (unwritten->size && !tracer->header->is_cut &&
        (unwritten->failed || getppid() != tracer->stepwatch ||
         write(tracer->log, unwritten->data, unwritten->size) != (ssize_t)unwritten->size))
        tracer->header->is_cut = true;
    stw_buffer_truncate(unwritten, 0);
}

void tracees_log(struct tracer *tracer, struct trace_event event, const char *text)
{
    event.at_ns = stw_system_clock_ns();
    stw_put_bytes(&tracer->unwritten, (const char *)&event, sizeof event);
    stw_put_bytes(&tracer->unwritten, text, event.text_size);
    if (tracer->unwritten.size > MOST_UNWRITTEN_BYTES)
        tracees_write_log(tracer);
}

struct thread *tracees_find(const struct tracer *tracer, pid_t tid)
{
    STW_EACH_MATCH(struct thread, thread, link, &tracer->threads, (uint32_t)tid)
        return thread;
    return NULL;
}

void tracees_set_state(struct tracer *tracer, struct thread *thread, enum thread_state state)
{
    bool was_last = thread->state == THREAD_RELEASING && --tracer->releasing == 0;

    thread->state = state;
    tracer->releasing += state == THREAD_RELEASING;
    if (!was_last)
        return;
    EACH_THREAD(other, tracer) {
        if (other->state == THREAD_HELD) {
            other->state = THREAD_TRACED;
            trace_resume(other->tid, 0);
        }
    }
}

struct thread *tracees_add(struct tracer *tracer, pid_t tid, pid_t pid, pid_t parent)
{
    struct thread *thread = malloc(sizeof *thread);

    need(thread);
    *thread = (struct thread){
        .tid = tid, .pid = pid, .max_rss_bytes = -1, .started_ns = stw_system_clock_ns()};
    need(stw_hash_add(&tracer->threads, &thread->link, (uint32_t)tid));

    struct thread *process = tracees_find(tracer, pid);

    if (tid == pid)
        tracees_log(tracer, (struct trace_event){TRACE_FORK, pid, .value = parent}, "");
    if (process)
        process->live_threads++;
    if (process && (process->state == THREAD_RELEASING || process->state == THREAD_RELEASED))
        tracees_set_state(tracer, thread, THREAD_RELEASING);
    return thread;
}

void tracees_remove(struct tracer *tracer, struct thread *thread)
{
    tracees_set_state(tracer, thread, THREAD_EXITING);
    stw_hash_remove(&tracer->threads, &thread->link);
    free(thread->transfer);
    free(thread->file);
    free(thread);
}

void tracees_add_wait(struct tracer *tracer, int fd, pid_t pid)
{
    size_t count = tracer->wait_count;

    need(STW_APPEND(tracer->waits, count) && STW_APPEND(tracer->wait_pids, tracer->wait_count));
    tracer->waits[count - 1] = (struct pollfd){fd, POLLIN, 0};
    tracer->wait_pids[count - 1] = pid;
}

void tracees_unfollow(struct tracer *tracer, struct thread *process)
{
    if (!process->is_unfollowed)
        tracees_log(tracer, (struct trace_event){TRACE_UNFOLLOWED, .pid = process->pid}, "");
    process->is_unfollowed = true;
}

void tracees_release(struct tracer *tracer, struct thread *thread, int signal)
{
    int pidfd = thread->tid == thread->pid ? (int)syscall(SYS_pidfd_open, thread->pid, 0) : -1;

    interrupted_abandon(thread->tid, &thread->transfer);
    trace_request(PTRACE_DETACH, thread->tid, (uintptr_t)signal);
    if (thread->tid == thread->pid)
        tracees_unfollow(tracer, thread);
    if (pidfd < 0) {
        tracees_remove(tracer, thread);
        return;
    }
    tracees_set_state(tracer, thread, THREAD_RELEASED);
    tracees_add_wait(tracer, pidfd, thread->pid);
}

void tracees_answer_inspection(struct trace_header *header, pid_t tid, bool is_stopped)
{
    if (!atomic_compare_exchange_strong(&header->wanted, &(int){tid}, 0))
        return;
    header->copied = is_stopped && header->copy(tid, header->buffer);
    sem_post(&header->answered);
}

void tracees_end(struct tracer *tracer, struct thread *thread, int64_t cpu_ns, int status)
{
    uint32_t size = thread->file ? (uint32_t)strlen(thread->file) + 1 : 0;

    if (thread->tid == thread->pid)
        tracees_log(tracer,
                    (struct trace_event){TRACE_EXIT, thread->pid, status, size, .cpu_ns = cpu_ns,
                                         .max_rss_bytes = thread->max_rss_bytes},
                    size ? thread->file : "");
    for (size_t i = WAIT_RELEASED; i < tracer->wait_count; i++) {
        if (tracer->wait_pids[i] == thread->tid) {
            close(tracer->waits[i].fd);
            tracer->waits[i] = tracer->waits[--tracer->wait_count];
            tracer->wait_pids[i] = tracer->wait_pids[tracer->wait_count];
        }
    }
    tracees_answer_inspection(tracer->header, thread->tid, false);
    tracees_remove(tracer, thread);
}
