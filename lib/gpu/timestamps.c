/* A thread that records takes timestamps in batches, so that placing one seldom needs the lock.
 */
#include "config.h"

#include <stdlib.h>

#include "gpu/timestamps.h"
#include "record/recorder.h"

enum {
    BATCH_SIZE = 32
};

static stw_os_mutex mutex = STW_OS_MUTEX_INIT;
static STW_THREAD_LOCAL bool holds_lock;

void stw_gpu_lock(void)
{
    STW_THIS_THREADS(holds_lock) = true;
    stw_os_lock(&mutex);
}

void stw_gpu_unlock(void)
{
    stw_os_unlock(&mutex);
    STW_THIS_THREADS(holds_lock) = false;
}

void stw_gpu_disable_cancel(void)
{
    stw_os_disable_cancel(&mutex);
}

bool stw_gpu_holds_lock(void)
{
    return STW_THIS_THREADS(holds_lock);
}

void stw_gpu_forget_lock(void)
{
    mutex = (stw_os_mutex)STW_OS_MUTEX_INIT;
}

static void push(struct stw_timestamp **list, struct stw_timestamp *timestamp)
{
    timestamp->next = *list;
    *list = timestamp;
}

static struct stw_timestamp *pop(struct stw_timestamp **list)
{
    struct stw_timestamp *timestamp = *list;

    if (timestamp)
        *list = timestamp->next;
    return timestamp;
}

static void put_back(struct stw_timestamp *timestamp)
{
    if (timestamp->pool->closed)
        free(timestamp);
    else
        push(&timestamp->pool->first, timestamp);
}

struct stw_timestamp *stw_timestamp_take(struct stw_timestamp_pool *pool)
{
    struct stw_thread *thread = stw_here.thread;

    if (thread && thread->timestamps && thread->timestamps->pool == pool)
        return pop(&thread->timestamps);
    stw_gpu_lock();

    struct stw_timestamp *timestamp = pop(&pool->first);

    while (thread && thread->timestamps)
        put_back(pop(&thread->timestamps));
    for (int i = 0; thread && pool->first && i < BATCH_SIZE; i++)
        push(&thread->timestamps, pop(&pool->first));
    stw_gpu_unlock();
    return timestamp;
}

void stw_timestamp_start(struct stw_timestamp *timestamp, void *stream, uintptr_t owner)
{
    timestamp->stream = stream;
    timestamp->owner = owner;
    timestamp->host_ns = stw_tracing ? stw_system_clock_ns() : 0;
    atomic_init(&timestamp->users, 1);
}

void stw_timestamp_release(struct stw_timestamp *timestamp)
{
    /* The only user needs no atomic decrement: nobody else can add to the count. */
    if (!timestamp || (timestamp->users > 1 && --timestamp->users > 0))
        return;
    if (timestamp->backend->clear)
        timestamp->backend->clear(timestamp);
    put_back(timestamp);
}

void stw_timestamp_drop(struct stw_timestamp *timestamp)
{
    if (timestamp) {
        stw_gpu_lock();
        stw_gpu_disable_cancel();
        stw_timestamp_release(timestamp);
        stw_gpu_unlock();
    }
}

void stw_timestamp_pool_close(struct stw_timestamp_pool *pool)
{
    pool->closed = true;
    while (pool->first)
        free(pop(&pool->first));
}
