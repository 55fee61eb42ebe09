/* CUPTI for tests, on the toolkit's own headers and by the rules that they state. A record takes
 * its place in a buffer at the launch, and a buffer is handed back only once all its records are
 * complete, unless a flush is forced. FUNCTIONS lists the driver's functions. */
/* lint: -DFUNCTIONS=FUNCTION(cuInit) */
#include <cupti.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "fake_cupti.h"

struct buffer {
    struct buffer *next;
    uint8_t *data;
    size_t size, used, room; /* `room` counts records */
    uint64_t complete_at;
};

#define FUNCTION(name) [CUPTI_DRIVER_TRACE_CBID_##name] = #name,
static const char *const names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {FUNCTIONS};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, delivering = PTHREAD_MUTEX_INITIALIZER;
static CUpti_CallbackFunc subscribed;
static char subscriber_name[CUPTI_OLD_SUBSCRIBER_NAME_MIN_LEN];
static bool reports_call[CUPTI_DRIVER_TRACE_CBID_SIZE], reports_destruction;
static bool records[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static struct buffer *buffers; /* the newest first */
static uint64_t stream_ends[8];
static _Atomic uint32_t last_correlation;
static _Thread_local CUptiResult last_error;

static uint64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_REALTIME, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

__attribute__((constructor)) static void catch_up(void)
{
    uint64_t ns = now();

    for (size_t i = 0; i < 8; i++)
        stream_ends[i] = stream_ends[i] > ns ? stream_ends[i] : ns;
}

static size_t size_of(CUpti_ActivityKind kind)
{
    return kind == CUPTI_ACTIVITY_KIND_MEMCPY    ? sizeof(CUpti_ActivityMemcpy6)
           : kind == CUPTI_ACTIVITY_KIND_MEMCPY2 ? sizeof(CUpti_ActivityMemcpyPtoP4)
           : kind == CUPTI_ACTIVITY_KIND_MEMSET  ? sizeof(CUpti_ActivityMemset4)
                                                 : sizeof(CUpti_ActivityKernel10);
}

/* A kernel that has not finished has no times. */
static void blank_unfinished(const struct buffer *buffer, uint64_t ns)
{
    for (CUpti_Activity *at = NULL; !cuptiActivityGetNextRecord(buffer->data, buffer->used, &at);) {
        CUpti_ActivityKernel10 *kernel = (void *)at;

        if (at->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->end > ns)
            kernel->start = kernel->end = 0;
    }
}

static void deliver(bool even_newest, bool forced)
{
    struct buffer *ready = NULL;

    pthread_mutex_lock(&delivering);
    pthread_mutex_lock(&mutex);

    uint64_t ns = now();
    CUpti_BuffersCallbackCompleteFunc client = complete;

    for (struct buffer **link = &buffers; *link;) {
        struct buffer *buffer = *link;

        if (forced || (buffer->complete_at <= ns && (even_newest || !buffer->room))) {
            *link = buffer->next;
            buffer->next = ready;
            ready = buffer;
        } else {
            link = &buffer->next;
        }
    }
    pthread_mutex_unlock(&mutex);
    for (struct buffer *buffer; (buffer = ready); free(buffer)) {
        ready = buffer->next;
        if (forced)
            blank_unfinished(buffer, ns);
        client(NULL, 0, buffer->data, buffer->size, buffer->used);
    }
    pthread_mutex_unlock(&delivering);
}

static void *work(void *unused)
{
    while (usleep(2000) <= 0)
        deliver(false, false);
    return unused;
}

static void *new_record(CUpti_ActivityKind kind, uint64_t end)
{
    if (!buffers || !buffers->room) {
        struct buffer *buffer = calloc(1, sizeof *buffer);

        request(&buffer->data, &buffer->size, &buffer->room);
        if ((uintptr_t)buffer->data % ACTIVITY_RECORD_ALIGNMENT)
            abort();
        memset(buffer->data, 0, buffer->size);
        buffer->room = buffer->room ? buffer->room : buffer->size;
        buffer->next = buffers;
        buffers = buffer;
    }

    void *record = buffers->data + buffers->used;

    buffers->used += size_of(kind);
    buffers->room--;
    if (buffers->size - buffers->used < sizeof(CUpti_ActivityKernel10))
        buffers->room = 0;
    buffers->complete_at = end > buffers->complete_at ? end : buffers->complete_at;
    return record;
}

#define RECORD(type, ...)                                                                          \
    *(type *)record = (type)                                                                       \
    {                                                                                              \
        .kind = command->kind, .start = end - command->ns, .end = end, .contextId = 1,             \
        .streamId = 7 + command->stream, .correlationId = correlation, __VA_ARGS__                 \
    }

static void enqueue(const struct fake_command *command, uint32_t correlation)
{
    uint64_t end = stream_ends[command->stream] += command->ns;
    void *record = records[command->kind] ? new_record(command->kind, end) : NULL;

    if (!record)
        return;
    if (command->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        RECORD(CUpti_ActivityMemcpy6, .copyKind = command->direction, .bytes = command->bytes);
    else if (command->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        RECORD(CUpti_ActivityMemcpyPtoP4, .copyKind = command->direction, .bytes = command->bytes);
    else if (command->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        RECORD(CUpti_ActivityMemset4, .bytes = command->bytes);
    else
        RECORD(CUpti_ActivityKernel10, .name = command->name);
}

static void call(CUpti_CallbackId function, CUresult result, const struct fake_command *commands,
                 size_t count)
{
    uint64_t shared = 0, idle_at = 0;
    CUpti_CallbackData data = {.callbackSite = CUPTI_API_ENTER,
                               .functionName = names[function],
                               .correlationData = &shared,
                               .correlationId = ++last_correlation};

    if (reports_call[function])
        subscribed(NULL, CUPTI_CB_DOMAIN_DRIVER_API, function, &data);
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < count; i++)
        enqueue(&commands[i], data.correlationId);
    for (size_t i = 0; !count && strstr(names[function], "Synchronize") && i < 8; i++)
        idle_at = stream_ends[i] > idle_at ? stream_ends[i] : idle_at;
    pthread_mutex_unlock(&mutex);
    while (idle_at && now() < idle_at)
        usleep(100);
    data.callbackSite = CUPTI_API_EXIT;
    data.functionReturnValue = &result;
    if (reports_call[function])
        subscribed(NULL, CUPTI_CB_DOMAIN_DRIVER_API, function, &data);
}

static void destroy_context(void)
{
    if (reports_destruction)
        subscribed(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                   &(CUpti_ResourceData){0});
    pthread_mutex_lock(&mutex);
    buffers = NULL;
    pthread_mutex_unlock(&mutex);
}

const struct fake_gpu fake_gpu = {call, destroy_context, catch_up};

CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                              void *user, CUpti_SubscriberParams *pParams)
{
    (void)user;
    if (getenv("FAKE_OLD_DRIVER"))
        return CUPTI_ERROR_NOT_INITIALIZED;
    if (pParams->structSize != CUpti_SubscriberParams_STRUCT_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (subscribed) {
        snprintf(pParams->oldSubscriberName, pParams->oldSubscriberSize, "%s", subscriber_name);
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    }
    snprintf(subscriber_name, sizeof subscriber_name, "CUPTI for %s", pParams->subscriberName);
    subscribed = callback;
    *subscriber = (CUpti_SubscriberHandle)&subscribed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *user)
{
    return cuptiSubscribe_v2(
        subscriber, callback, user,
        &(CUpti_SubscriberParams){CUpti_SubscriberParams_STRUCT_SIZE, "a client", NULL, 0});
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    *name = domain == CUPTI_CB_DOMAIN_DRIVER_API && id < CUPTI_DRIVER_TRACE_CBID_SIZE ? names[id]
                                                                                      : NULL;
    return *name ? CUPTI_SUCCESS : (last_error = CUPTI_ERROR_INVALID_PARAMETER);
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (subscriber != (CUpti_SubscriberHandle)&subscribed)
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        reports_call[id] = enable;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        reports_destruction = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                           CUpti_BuffersCallbackCompleteFunc completed)
{
    pthread_t worker;

    pthread_mutex_lock(&mutex);
    if (!request && pthread_create(&worker, NULL, work, NULL) == 0)
        pthread_detach(worker);
    request = requested;
    complete = completed;
    pthread_mutex_unlock(&mutex);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    records[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + size_of((*record)->kind) : buffer;

    if (next >= buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (void *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *dropped)
{
    (void)context, (void)stream;
    *dropped = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    deliver(true, flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    *timestamp = now();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result == CUPTI_ERROR_NOT_INITIALIZED ? "CUPTI_ERROR_NOT_INITIALIZED" : "other";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetLastError(void)
{
    CUptiResult error = last_error;

    last_error = CUPTI_SUCCESS;
    return error;
}
