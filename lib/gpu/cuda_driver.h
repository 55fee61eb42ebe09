/* The part of the CUDA driver's interface that we use. cuda_check.c compares it with cuda.h. */
#ifndef STW_CUDA_DRIVER_H
#define STW_CUDA_DRIVER_H

typedef struct CUctx_st *stw_cu_context;
typedef struct CUevent_st *stw_cu_event;
typedef struct CUstream_st *stw_cu_stream;

#define STW_CUDA_CONSTANTS(X)                                                                      \
    X(CUDA_ERROR_INVALID_CONTEXT, 201)                                                             \
    X(CUDA_ERROR_INVALID_HANDLE, 400)                                                              \
    X(CUDA_ERROR_NOT_READY, 600)                                                                   \
    X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                                        \
    X(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906)                                                     \
    X(CU_EVENT_DEFAULT, 0)                                                                         \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                                           \
    X(CU_STREAM_CAPTURE_STATUS_NONE, 0)

/* Each returns 0 or an error. */
#define STW_CUDA_FUNCTIONS(X)                                                                      \
    X(init, cuInit, (unsigned))                                                                    \
    X(error_text, cuGetErrorString, (unsigned, const char **))                                     \
    X(device_count, cuDeviceGetCount, (int *))                                                     \
    X(device, cuDeviceGet, (int *, int))                                                           \
    X(device_name, cuDeviceGetName, (char *, int, int))                                            \
    X(retain_primary, cuDevicePrimaryCtxRetain, (stw_cu_context *, int))                           \
    X(current, cuCtxGetCurrent, (stw_cu_context *))                                                \
    X(push, cuCtxPushCurrent_v2, (stw_cu_context))                                                 \
    X(pop, cuCtxPopCurrent_v2, (stw_cu_context *))                                                 \
    X(stream_context, cuStreamGetCtx, (stw_cu_stream, stw_cu_context *))                           \
    X(is_capturing, cuStreamIsCapturing, (stw_cu_stream, unsigned *))                              \
    X(swap_capture_mode, cuThreadExchangeStreamCaptureMode, (unsigned *))                          \
    X(create_event, cuEventCreate, (stw_cu_event *, unsigned))                                     \
    X(query, cuEventQuery, (stw_cu_event))                                                         \
    X(record, cuEventRecord, (stw_cu_event, stw_cu_stream))

/* These came with CUDA 12.0 and 12.8. */
#define STW_CUDA_NEWER_FUNCTIONS(X)                                                                \
    X(context_id, cuCtxGetId, (stw_cu_context, unsigned long long *))                              \
    X(elapsed, cuEventElapsedTime_v2, (float *, stw_cu_event, stw_cu_event))

#define STW_CUDA_CONSTANT(name, value) STW_##name = (value),
#define STW_CUDA_MEMBER(member, symbol, parameters) unsigned(*member) parameters;

enum {
    STW_CUDA_CONSTANTS(STW_CUDA_CONSTANT)
    /* The handles of the two default streams. */
    STW_CU_STREAM_LEGACY = 1,
    STW_CU_STREAM_PER_THREAD = 2,
};

/* Only context_id may be NULL. */
extern struct stw_cuda {
    STW_CUDA_FUNCTIONS(STW_CUDA_MEMBER)
    STW_CUDA_NEWER_FUNCTIONS(STW_CUDA_MEMBER)
} stw_cuda;

/* Loads and starts the driver, once. Returns why it cannot be used, or NULL. */
const char *stw_cuda_load(void);

/* The driver's words for an error. */
const char *stw_cuda_explain(unsigned error);

/* Retains the context that the CUDA runtime uses for this device. */
unsigned stw_cuda_primary(int number, stw_cu_context *context);

#endif
