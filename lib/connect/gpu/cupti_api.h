/* The part of CUPTI that we use. cupti_check.c compares it with the toolkit's headers. */
#ifndef STW_CUPTI_API_H
#define STW_CUPTI_API_H

#include <stddef.h>
#include <stdint.h>

#define STW_CUPTI_CONSTANTS(X)                                                                     \
    X(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED, 1)                                                         \
    X(CUPTI_ACTIVITY_KIND_MEMCPY, 1)                                                               \
    X(CUPTI_ACTIVITY_KIND_MEMSET, 2)                                                               \
    X(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 10)                                                   \
    X(CUPTI_ACTIVITY_KIND_MEMCPY2, 22)                                                             \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, 1)                                                          \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, 2)                                                          \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_HTOA, 3)                                                          \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_ATOH, 4)                                                          \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_ATOA, 5)                                                          \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_ATOD, 6)                                                          \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_DTOA, 7)                                                          \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, 8)                                                          \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_HTOH, 9)                                                          \
    X(CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, 10)                                                         \
    X(CUPTI_API_ENTER, 0)                                                                          \
    X(CUPTI_CB_DOMAIN_DRIVER_API, 1)                                                               \
    X(CUPTI_CB_DOMAIN_RESOURCE, 3)                                                                 \
    X(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, 2)                                             \
    X(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, 39)

#define STW_CUPTI_CONSTANT(name, value) STW_##name = (value),

enum {
    STW_CUPTI_CONSTANTS(STW_CUPTI_CONSTANT)
    /* The ids of the driver's functions are below this, with room for those to come. */
    STW_CUPTI_MOST_FUNCTIONS = 2048,
    STW_CUPTI_LARGEST_RECORD = 256,
};

/* The starts of the activity records. Each version of a record has only appended to the last. */

struct stw_cupti_kernel {
    uint32_t kind;
    uint32_t settings[3];
    uint64_t start;
    uint64_t end;
    uint64_t completed;
    uint32_t device;
    uint32_t context;
    uint32_t stream;
    uint32_t dimensions[10];
    uint32_t correlation;
    int64_t grid;
    const char *name;
};

/* A copy or a fill. */
struct stw_cupti_transfer {
    uint32_t kind;
    uint8_t direction; /* of a copy */
    uint64_t bytes;
    uint64_t start;
    uint64_t end;
    uint32_t device;
    uint32_t context;
    uint32_t stream;
    uint32_t correlation; /* unless it is between devices */
};

struct stw_cupti_peer_copy {
    struct stw_cupti_transfer transfer;
    uint32_t peers[3];
    uint32_t correlation;
};

/* What a callback is told on entry to a function of the driver, and on exit from it. */
struct stw_cupti_call {
    uint32_t site;
    const char *function;
    const void *parameters;
    const unsigned *result; /* on exit */
    const char *symbol;
    void *context;
    uint32_t context_id;
    uint64_t *user_data;
    uint32_t correlation;
};

struct stw_cupti_subscription {
    size_t size;
    const char *name;
    char *rival; /* gets the name of the subscriber that came first */
    size_t rival_size;
};

typedef struct CUpti_Subscriber_st *stw_cupti_subscriber;
typedef void stw_cupti_callback(void *user, unsigned domain, uint32_t id, const void *data);
typedef void stw_cupti_request(uint8_t **buffer, size_t *size, size_t *most_records);
struct CUctx_st;
typedef void stw_cupti_complete(struct CUctx_st *context, uint32_t stream, uint8_t *buffer,
                                size_t size, size_t used);

#ifndef STW_CUPTI_RECORD
#define STW_CUPTI_RECORD const uint32_t /* its kind */
#define STW_CUPTI_SUBSCRIPTION struct stw_cupti_subscription
#endif

/* Each returns 0 or an error. */
#define STW_CUPTI_FUNCTIONS(X)                                                                     \
    X(subscribe, cuptiSubscribe, (stw_cupti_subscriber *, stw_cupti_callback *, void *))           \
    X(function_name, cuptiGetCallbackName, (unsigned, uint32_t, const char **))                    \
    X(enable_callback, cuptiEnableCallback, (uint32_t, stw_cupti_subscriber, unsigned, uint32_t))  \
    X(use_buffers, cuptiActivityRegisterCallbacks, (stw_cupti_request *, stw_cupti_complete *))    \
    X(enable_records, cuptiActivityEnable, (unsigned))                                             \
    X(next_record, cuptiActivityGetNextRecord, (uint8_t *, size_t, STW_CUPTI_RECORD **))           \
    X(dropped, cuptiActivityGetNumDroppedRecords, (struct CUctx_st *, uint32_t, size_t *))         \
    X(flush, cuptiActivityFlushAll, (uint32_t))                                                    \
    X(now, cuptiGetTimestamp, (uint64_t *))                                                        \
    X(error_text, cuptiGetResultString, (unsigned, const char **))                                 \
    X(take_last_error, cuptiGetLastError, (void))

/* This came with CUDA 13.0. */
#define STW_CUPTI_NEWER_FUNCTIONS(X)                                                               \
    X(subscribe_by_name, cuptiSubscribe_v2,                                                        \
      (stw_cupti_subscriber *, stw_cupti_callback *, void *, STW_CUPTI_SUBSCRIPTION *))

#define STW_CUPTI_MEMBER(member, symbol, parameters) unsigned(*member) parameters;

extern struct stw_cupti {
    STW_CUPTI_FUNCTIONS(STW_CUPTI_MEMBER)
    STW_CUPTI_NEWER_FUNCTIONS(STW_CUPTI_MEMBER)
} stw_cupti;

/* Loads a CUPTI that suits the driver and becomes its one subscriber. Returns why it cannot, or
 * NULL. */
const char *stw_cupti_subscribe(stw_cupti_subscriber *subscriber, stw_cupti_callback *callback);

/* Words for an error of CUPTI's, good until the next call. */
const char *stw_cupti_explain(unsigned error);

#endif
