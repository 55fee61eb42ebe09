/* libstepwatch: named regions and timers. See stepwatch(3).
 * SPDX-License-Identifier: MIT */
#ifndef STEPWATCH_H
#define STEPWATCH_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Whatever warnings a program turns on, they are not about this file. */
#if defined(__GNUC__) && !defined(STEPWATCH_BUILDING_) && __INCLUDE_LEVEL__
#pragma GCC system_header
#endif

/* Names that end in an underscore serve this header alone. Parameters have one too, so that a
 * program's macros do not replace them. */
#if defined(_WIN32) && defined(STEPWATCH_BUILDING_) && defined(DLL_EXPORT)
#define STEPWATCH_API_ __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define STEPWATCH_API_ __attribute__((__visibility__("default")))
#else
#define STEPWATCH_API_
#endif

/* Calls these without the jump through the procedure linkage table. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__) && !defined(__CUDACC__) &&           \
    defined(__ELF__)
#define STEPWATCH_HOT_ STEPWATCH_API_ __attribute__((__noplt__))
#else
#define STEPWATCH_HOT_ STEPWATCH_API_
#endif

#ifdef __GNUC__
#define STEPWATCH_INLINE_ static __inline__ __attribute__((__unused__))
#else
#define STEPWATCH_INLINE_ static inline
#endif

/* A body that stands in for direct calls of a library's function. Unlike a macro, it leaves alone
 * declarations and members of that name, and the function's address is still the library's. The
 * body reaches the library through a pointer that STEPWATCH_HIDE_ hides from the compiler, which
 * would otherwise take the call for recursion. A shortcut only saves time, so the compiler may
 * pass it over; a wrapper is always used. */
#if defined(__GNUC__) && !defined(STEPWATCH_BUILDING_)
#define STEPWATCH_SHORTCUT_ extern __inline__ __attribute__((__gnu_inline__))
#define STEPWATCH_WRAPPER_ STEPWATCH_SHORTCUT_ __attribute__((__always_inline__))
#define STEPWATCH_HIDE_(pointer) __asm__("" : "+r"(pointer))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum stepwatch_format {
    STEPWATCH_TEXT,
    STEPWATCH_JSON
} stepwatch_format;

/* A place in the tree of regions, valid for the life of the process. All zeros is the top level. */
typedef struct stepwatch_parent {
    void *place_;
} stepwatch_parent;

typedef struct stepwatch_span stepwatch_span;

/* A null CUDA stream is the one that the caller's kernels use. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define STEPWATCH_DEFAULT_STREAM_ ((void *)2) /* cudaStreamPerThread */
#define STEPWATCH_STREAMED_ STEPWATCH_WRAPPER_
#else
#define STEPWATCH_DEFAULT_STREAM_ NULL
#define STEPWATCH_STREAMED_ STEPWATCH_SHORTCUT_
#endif

#ifndef STEPWATCH_DISABLE

/*
 * Regions
 *
 * They record under stepwatch(1), with STEPWATCH_OUTPUT set, or after stepwatch_enable(); otherwise
 * they are off. Each thread has its own stack of open regions, and any thread may call these at any
 * time, though not from a signal handler. Names are copied. errno is kept.
 */

/* Opens a region inside the innermost open one. */
STEPWATCH_HOT_ void stepwatch_begin(const char *name_);

/* Closes the nearest open region of this name, and all inside it. NULL: the innermost region. */
STEPWATCH_HOT_ void stepwatch_end(const char *name_);

/* Ends the step before it and begins this one, at one moment. NULL: only ends. */
STEPWATCH_HOT_ void stepwatch_step(const char *name_);

/* Credits work to the innermost region, which the report turns into a rate. */
STEPWATCH_API_ void stepwatch_work(double amount_, const char *unit_);

/* The calling thread's innermost region, to hand to another thread. */
STEPWATCH_API_ stepwatch_parent stepwatch_current(void);

/* As stepwatch_begin(), but the report shows the region inside `parent`. */
STEPWATCH_HOT_ void stepwatch_begin_under(stepwatch_parent parent_, const char *name_);

/* A call that may overlap others: it is inside the innermost region, but nothing nests in it. Any
 * thread may end it, once. The begin returns NULL when regions are off, which the end allows. */
STEPWATCH_HOT_ stepwatch_span *stepwatch_span_begin(const char *name_);
STEPWATCH_HOT_ void stepwatch_span_end(stepwatch_span *span_);

/* The calls behind the STEPWATCH_SCOPE macros. Pass what a begin returned (NULL when regions are
 * off) to the matching end, once. A sampled scope must end in the thread that began it. */
STEPWATCH_HOT_ void *stepwatch_scope_begin_under(stepwatch_parent parent_, const char *name_);
STEPWATCH_HOT_ void *stepwatch_scope_begin(const char *name_);
STEPWATCH_HOT_ void stepwatch_scope_end(void *scope_);
STEPWATCH_HOT_ void *stepwatch_sampled_begin(const char *name_, size_t length_);
STEPWATCH_HOT_ void stepwatch_sampled_end(void *scope_);

/* For a name of known size, whose trailing blanks do not count: a literal, or Fortran's. These do
 * what the last call at this place did if the name is the same, and else return NULL. */
STEPWATCH_HOT_ void *stepwatch_begin_again_(const char *name_, size_t size_);
STEPWATCH_HOT_ void *stepwatch_end_again_(const char *name_, size_t size_);
STEPWATCH_HOT_ void *stepwatch_step_again_(const char *name_, size_t size_);

/* Regions that a device times as well, on a CUDA stream or an OpenCL queue. They never wait for
 * it. A region ends on the stream that it began on; those of different streams may overlap. */
STEPWATCH_API_ void stepwatch_cuda_begin(const char *name_, void *stream_);
STEPWATCH_API_ void stepwatch_cuda_end(const char *name_, void *stream_);
STEPWATCH_API_ void stepwatch_opencl_begin(const char *name_, void *queue_);
STEPWATCH_API_ void stepwatch_opencl_end(const char *name_, void *queue_);

/* One call of a region, whose device time is that of the command behind this cl_event. The caller
 * may release the event at once. */
STEPWATCH_API_ void stepwatch_opencl_event(const char *name_, void *event_);

/* Waits for the device time of all GPU regions that have ended. Returns 0, or -1 with errno and
 * stepwatch_gpu_error() if a device failed to deliver one since the last flush. */
STEPWATCH_API_ int stepwatch_gpu_flush(void);

/* Collects device times before a context or the process ends. */
STEPWATCH_API_ void stepwatch_gpu_closing_(void);

/*
 * Reports from the program itself. Thread-safe.
 */

/* Turns regions on from here on. */
STEPWATCH_API_ void stepwatch_enable(void);

/* Turns regions on, and writes a report at exit as STEPWATCH_OUTPUT=path does. The path is copied.
 * Returns 0, or -1 with errno if it cannot be written. */
STEPWATCH_API_ int stepwatch_output(const char *path_);

/* Writes what this process has recorded so far. Returns 0, or -1 with errno. */
STEPWATCH_API_ int stepwatch_report(FILE *stream_, stepwatch_format format_);

/* Zero once regions are known to be off. */
STEPWATCH_API_ extern int stepwatch_active_;

#ifdef STEPWATCH_WRAPPER_
#define STEPWATCH_ON_ (__atomic_load_n(&stepwatch_active_, __ATOMIC_RELAXED) != 0)
#define STEPWATCH_LENGTH_(name_) __builtin_strlen(name_)

/* A name whose length the compiler knows is quicker to compare. */
STEPWATCH_INLINE_ void *stepwatch_try_(void *(*again_)(const char *, size_t), const char *name_)
{
    const size_t size_ = name_ ? __builtin_strlen(name_) : 0;

    return __builtin_constant_p(size_) && size_ && name_[size_ - 1] != ' ' ? again_(name_, size_)
                                                                           : NULL;
}

/* These test the flag inline. The arguments are evaluated whether regions are on or off. */
STEPWATCH_INLINE_ void stepwatch_named_(void (*call_)(const char *),
                                        void *(*again_)(const char *, size_t), const char *name_)
{
    if (STEPWATCH_ON_ && !stepwatch_try_(again_, name_)) {
        STEPWATCH_HIDE_(call_);
        call_(name_);
    }
}

STEPWATCH_SHORTCUT_ void stepwatch_begin(const char *name_)
{
    stepwatch_named_(stepwatch_begin, stepwatch_begin_again_, name_);
}

STEPWATCH_SHORTCUT_ void stepwatch_end(const char *name_)
{
    stepwatch_named_(stepwatch_end, stepwatch_end_again_, name_);
}

STEPWATCH_SHORTCUT_ void stepwatch_step(const char *name_)
{
    stepwatch_named_(stepwatch_step, stepwatch_step_again_, name_);
}

STEPWATCH_SHORTCUT_ void stepwatch_work(double amount_, const char *unit_)
{
    void (*call_)(double, const char *) = stepwatch_work;

    if (STEPWATCH_ON_) {
        STEPWATCH_HIDE_(call_);
        call_(amount_, unit_);
    }
}

STEPWATCH_INLINE_ void stepwatch_streamed_(void (*call_)(const char *, void *), const char *name_,
                                           void *stream_)
{
    STEPWATCH_HIDE_(call_);
    if (STEPWATCH_ON_)
        call_(name_, stream_ ? stream_ : STEPWATCH_DEFAULT_STREAM_);
}

STEPWATCH_STREAMED_ void stepwatch_cuda_begin(const char *name_, void *stream_)
{
    stepwatch_streamed_(stepwatch_cuda_begin, name_, stream_);
}

STEPWATCH_STREAMED_ void stepwatch_cuda_end(const char *name_, void *stream_)
{
    stepwatch_streamed_(stepwatch_cuda_end, name_, stream_);
}

/* Destroying a CUDA context destroys its events, and the driver gives no notice. So where CUDA's
 * headers came first, the calls that destroy one collect its times beforehand. */
#ifndef STEPWATCH_NO_CUDA_MACROS
#define STEPWATCH_CLOSING_(result_, function_, parameters, arguments)                              \
    STEPWATCH_WRAPPER_ result_ function_ parameters                                                \
    {                                                                                              \
        __typeof__(function_) *call_ = function_;                                                  \
                                                                                                   \
        STEPWATCH_HIDE_(call_);                                                                    \
        stepwatch_gpu_closing_();                                                                  \
        return call_ arguments;                                                                    \
    }
#if defined(CUDART_VERSION) && defined(__CUDA_RUNTIME_API_H__) && !defined(cudaDeviceReset)
STEPWATCH_CLOSING_(cudaError_t, cudaDeviceReset, (void), ())
#endif
#if defined(__cuda_cuda_h__) && defined(cuDevicePrimaryCtxReset) && !defined(cuCtxDestroy_v2)
STEPWATCH_CLOSING_(CUresult, cuCtxDestroy_v2, (CUcontext context_), (context_))
STEPWATCH_CLOSING_(CUresult, cuDevicePrimaryCtxReset_v2, (CUdevice device_), (device_))
STEPWATCH_CLOSING_(CUresult, cuDevicePrimaryCtxRelease_v2, (CUdevice device_), (device_))
#endif
#endif

#else
#include <string.h>
#define STEPWATCH_ON_ 1
#define stepwatch_try_(again_, name_) NULL
#define STEPWATCH_LENGTH_(name_) strlen(name_)
#endif

STEPWATCH_INLINE_ void *stepwatch_scope_enter_(const char *name_)
{
    void *scope_;

    if (!STEPWATCH_ON_)
        return NULL;
    scope_ = stepwatch_try_(stepwatch_begin_again_, name_);
    return scope_ ? scope_ : stepwatch_scope_begin(name_);
}

STEPWATCH_INLINE_ void *stepwatch_under_enter_(stepwatch_parent parent_, const char *name_)
{
    return STEPWATCH_ON_ ? stepwatch_scope_begin_under(parent_, name_) : NULL;
}

STEPWATCH_INLINE_ void stepwatch_scope_leave_(void *const *scope_)
{
    if (*scope_)
        stepwatch_scope_end(*scope_);
}

STEPWATCH_INLINE_ void *stepwatch_sampled_enter_(const char *name_)
{
    return STEPWATCH_ON_ ? stepwatch_sampled_begin(name_, name_ ? STEPWATCH_LENGTH_(name_) : 0)
                         : NULL;
}

STEPWATCH_INLINE_ void stepwatch_sampled_leave_(void *const *scope_)
{
    if (*scope_)
        stepwatch_sampled_end(*scope_);
}

#define STEPWATCH_JOIN2_(a, b) a##b
#define STEPWATCH_JOIN_(a, b) STEPWATCH_JOIN2_(a, b)
#define STEPWATCH_GUARD_NAME_ STEPWATCH_JOIN_(stepwatch_guard_, __COUNTER__)

#ifdef __cplusplus
extern "C++" {
class stepwatch_guard_
{
  public:
    stepwatch_guard_(void *opened_, void (*closer_)(void *const *))
        : scope_(opened_), leave_(closer_)
    {
    }
    ~stepwatch_guard_()
    {
        leave_(&scope_);
    }

  private:
    stepwatch_guard_(const stepwatch_guard_ &);
    stepwatch_guard_ &operator=(const stepwatch_guard_ &);

    void *scope_;
    void (*leave_)(void *const *);
};
}
#define STEPWATCH_GUARD_(scope_, leave) const stepwatch_guard_ STEPWATCH_GUARD_NAME_(scope_, leave)
#else
#define STEPWATCH_GUARD_(scope_, leave)                                                            \
    void *const STEPWATCH_GUARD_NAME_ __attribute__((__cleanup__(leave), __unused__)) = (scope_)
#endif

/* A region from here to the end of the block. In C it needs GCC or Clang. */
#define STEPWATCH_SCOPE(...)                                                                       \
    STEPWATCH_GUARD_(stepwatch_scope_enter_(__VA_ARGS__), stepwatch_scope_leave_)

/* The same inside a parent: STEPWATCH_SCOPE_UNDER(parent, name). */
#define STEPWATCH_SCOPE_UNDER(...)                                                                 \
    STEPWATCH_GUARD_(stepwatch_under_enter_(__VA_ARGS__), stepwatch_scope_leave_)

/* The same for very hot code: every call is counted, and a random few are timed. */
#define STEPWATCH_SCOPE_SAMPLED(...)                                                               \
    STEPWATCH_GUARD_(stepwatch_sampled_enter_(__VA_ARGS__), stepwatch_sampled_leave_)

#else /* STEPWATCH_DISABLE: the same calls do nothing, and need no library. */

/* clang-format off */
STEPWATCH_INLINE_ void stepwatch_begin(const char *name_) { (void)name_; }
STEPWATCH_INLINE_ void stepwatch_end(const char *name_) { (void)name_; }
STEPWATCH_INLINE_ void stepwatch_step(const char *name_) { (void)name_; }
STEPWATCH_INLINE_ void stepwatch_work(double amount_, const char *unit_) { (void)amount_; (void)unit_; }
STEPWATCH_INLINE_ stepwatch_parent stepwatch_current(void) { stepwatch_parent top_ = {NULL}; return top_; }
STEPWATCH_INLINE_ void stepwatch_begin_under(stepwatch_parent parent_, const char *name_) { (void)parent_; (void)name_; }
STEPWATCH_INLINE_ stepwatch_span *stepwatch_span_begin(const char *name_) { (void)name_; return NULL; }
STEPWATCH_INLINE_ void stepwatch_span_end(stepwatch_span *span_) { (void)span_; }
STEPWATCH_INLINE_ void *stepwatch_scope_begin_under(stepwatch_parent parent_, const char *name_) { (void)parent_; (void)name_; return NULL; }
STEPWATCH_INLINE_ void *stepwatch_scope_begin(const char *name_) { (void)name_; return NULL; }
STEPWATCH_INLINE_ void stepwatch_scope_end(void *scope_) { (void)scope_; }
STEPWATCH_INLINE_ void *stepwatch_sampled_begin(const char *name_, size_t length_) { (void)name_; (void)length_; return NULL; }
STEPWATCH_INLINE_ void stepwatch_sampled_end(void *scope_) { (void)scope_; }
STEPWATCH_INLINE_ void stepwatch_cuda_begin(const char *name_, void *stream_) { (void)name_; (void)stream_; }
STEPWATCH_INLINE_ void stepwatch_cuda_end(const char *name_, void *stream_) { (void)name_; (void)stream_; }
STEPWATCH_INLINE_ void stepwatch_opencl_begin(const char *name_, void *queue_) { (void)name_; (void)queue_; }
STEPWATCH_INLINE_ void stepwatch_opencl_end(const char *name_, void *queue_) { (void)name_; (void)queue_; }
STEPWATCH_INLINE_ void stepwatch_opencl_event(const char *name_, void *event_) { (void)name_; (void)event_; }
STEPWATCH_INLINE_ int stepwatch_gpu_flush(void) { return 0; }
STEPWATCH_INLINE_ void stepwatch_enable(void) {}
STEPWATCH_INLINE_ int stepwatch_output(const char *path_) { (void)path_; return 0; }
STEPWATCH_INLINE_ int stepwatch_report(FILE *stream_, stepwatch_format format_) { (void)stream_; (void)format_; return 0; }
/* clang-format on */

#define STEPWATCH_SCOPE(...) stepwatch_begin(__VA_ARGS__)
#define STEPWATCH_SCOPE_UNDER(...) stepwatch_begin_under(__VA_ARGS__)
#define STEPWATCH_SCOPE_SAMPLED(...) stepwatch_begin(__VA_ARGS__)

#endif /* STEPWATCH_DISABLE */

/*
 * Timers
 *
 * They always work, with or without stepwatch(1). Several threads may read one timer at once;
 * a call that changes it needs it to itself.
 */

typedef struct stepwatch_timer stepwatch_timer;

/* A timer, paused at zero, to free with stepwatch_timer_free(). The name is copied and may be
 * NULL. Returns NULL with errno on failure. */
STEPWATCH_API_ stepwatch_timer *stepwatch_timer_new(const char *name_);

/* The same, for the work on a CUDA stream or an OpenCL queue, as the device times it. Only the
 * calls that give its value wait. If the device fails, that value is NaN, with errno, until the
 * timer is zeroed. Without a driver or a device these fail with ENODEV. */
STEPWATCH_API_ stepwatch_timer *stepwatch_timer_new_cuda(const char *name_, void *stream_);
STEPWATCH_API_ stepwatch_timer *stepwatch_timer_new_opencl(const char *name_, void *queue_);

#ifdef STEPWATCH_WRAPPER_
STEPWATCH_STREAMED_ stepwatch_timer *stepwatch_timer_new_cuda(const char *name_, void *stream_)
{
    stepwatch_timer *(*call_)(const char *, void *) = stepwatch_timer_new_cuda;

    STEPWATCH_HIDE_(call_);
    return call_(name_, stream_ ? stream_ : STEPWATCH_DEFAULT_STREAM_);
}
#endif

/* Why this thread's last failed GPU call failed, or NULL. The text lasts for good. */
STEPWATCH_API_ const char *stepwatch_gpu_error(void);

/* Frees the timer, printing it first if that was asked for. NULL is allowed. */
STEPWATCH_API_ void stepwatch_timer_free(stepwatch_timer *timer_);

/* Zeroes the timer and runs it. */
STEPWATCH_API_ void stepwatch_timer_start(stepwatch_timer *timer_);

/* Adds the running interval to the total and counts it. Does nothing when paused. */
STEPWATCH_API_ void stepwatch_timer_pause(stepwatch_timer *timer_);

/* Begins an interval. Does nothing when running. */
STEPWATCH_API_ void stepwatch_timer_resume(stepwatch_timer *timer_);

/* Keeps the total, drops the running interval, and runs from now. */
STEPWATCH_API_ void stepwatch_timer_restart(stepwatch_timer *timer_);

/* Zeroes the timer and pauses it. */
STEPWATCH_API_ void stepwatch_timer_reset(stepwatch_timer *timer_);

/* Counts the running interval and begins the next at the same moment. Returns the seconds of the
 * one that ended. When paused it does nothing and returns 0. */
STEPWATCH_API_ double stepwatch_timer_lap(stepwatch_timer *timer_);

/* The seconds so far, with the running interval if there is one. */
STEPWATCH_API_ double stepwatch_timer_elapsed(const stepwatch_timer *timer_);

/* The number of finished intervals. */
STEPWATCH_API_ uint64_t stepwatch_timer_count(const stepwatch_timer *timer_);

/* Prints a line with the name, average, total and count; a running interval counts as one.
 * Returns 0, or -1 with errno. */
STEPWATCH_API_ int stepwatch_timer_print(const stepwatch_timer *timer_, FILE *stream_);

/* That line without its newline, to free(). Returns NULL with errno on failure. */
STEPWATCH_API_ char *stepwatch_timer_text(const stepwatch_timer *timer_);

/* Has stepwatch_timer_free() print the timer to this stream. NULL: no longer. */
STEPWATCH_API_ void stepwatch_timer_print_on_free(stepwatch_timer *timer_, FILE *stream_);

/* Nanoseconds on the system's monotonic clock, from an arbitrary start. Thread-safe. */
STEPWATCH_API_ uint64_t stepwatch_now_ns(void);

/*
 * Measuring a function
 */

/* A program may have macros that are named like the members below. */
#pragma push_macro("calls")
#pragma push_macro("high")
#pragma push_macro("low")
#pragma push_macro("max_seconds")
#pragma push_macro("mean")
#pragma push_macro("name")
#pragma push_macro("samples")
#pragma push_macro("seconds")
#pragma push_macro("throughput")
#pragma push_macro("unit")
#pragma push_macro("warmup_seconds")
#pragma push_macro("work")
#undef calls
#undef high
#undef low
#undef max_seconds
#undef mean
#undef name
#undef samples
#undef seconds
#undef throughput
#undef unit
#undef warmup_seconds
#undef work

/* Later releases may add members to the end of these two structs, after any padding. */

/* Zero in any member picks its default. */
typedef struct stepwatch_measure_options {
    uint64_t calls;        /* timed calls; by default, until the median is known well enough */
    double warmup_seconds; /* negative: none */
    double max_seconds;    /* the most time to spend when `calls` is 0 */
    double work;           /* done by one call, in `unit` */
    const char *unit;
} stepwatch_measure_options;

typedef struct stepwatch_measurement {
    const char *name; /* the caller's strings, not copies */
    const char *unit;
    uint64_t calls;
    uint64_t samples; /* timed batches of calls */
    double seconds;   /* the median time of one call */
    double low;       /* the 99% interval of that median; NaN with too few samples */
    double high;
    double mean;
    double throughput; /* `unit` a second; NaN if no work was given */
} stepwatch_measurement;

#pragma pop_macro("calls")
#pragma pop_macro("high")
#pragma pop_macro("low")
#pragma pop_macro("max_seconds")
#pragma pop_macro("mean")
#pragma pop_macro("name")
#pragma pop_macro("samples")
#pragma pop_macro("seconds")
#pragma pop_macro("throughput")
#pragma pop_macro("unit")
#pragma pop_macro("warmup_seconds")
#pragma pop_macro("work")

/* GCC refuses a wrapper in a function that is compiled for another processor, so there the next
 * two functions are static ones, which are defined below. */
#if defined(STEPWATCH_WRAPPER_) && !defined(__clang__)
#define STEPWATCH_SIZED_ STEPWATCH_INLINE_
#else
#define STEPWATCH_SIZED_ STEPWATCH_WRAPPER_

/* Times function(argument) repeatedly, and adds the result to the report if regions are on.
 * `options` may be NULL. Returns 0, or -1 with errno. Thread-safe. */
STEPWATCH_API_ int stepwatch_measure(const char *name_, void (*function_)(void *), void *argument_,
                                     const stepwatch_measure_options *options_,
                                     stepwatch_measurement *result_);

/* Prints a line with the time per call, its interval and the throughput. 0, or -1 with errno. */
STEPWATCH_API_ int stepwatch_measurement_print(const stepwatch_measurement *result_, FILE *stream_);
#endif

/* Makes the compiler assume that the object is read and changed here, so that the code that
 * computes it is kept. */
STEPWATCH_API_ void stepwatch_do_not_optimize(const void *object_);

/* stepwatch_measure() and stepwatch_measurement_print(), with the sizes that the structs had when
 * the caller was compiled. Called through a pointer or from another language, those two may use
 * only the members of release 0.1. */
STEPWATCH_API_ int stepwatch_measure_sized_(const char *name_, void (*function_)(void *),
                                            void *argument_,
                                            const stepwatch_measure_options *options_,
                                            size_t options_size_, stepwatch_measurement *result_,
                                            size_t result_size_);
STEPWATCH_API_ int stepwatch_measurement_print_sized_(const stepwatch_measurement *result_,
                                                      size_t result_size_, FILE *stream_);

#ifdef STEPWATCH_WRAPPER_
STEPWATCH_SIZED_ int stepwatch_measure(const char *name_, void (*function_)(void *),
                                       void *argument_, const stepwatch_measure_options *options_,
                                       stepwatch_measurement *result_)
{
    return stepwatch_measure_sized_(name_, function_, argument_, options_, sizeof *options_,
                                    result_, sizeof *result_);
}

STEPWATCH_SIZED_ int stepwatch_measurement_print(const stepwatch_measurement *result_,
                                                 FILE *stream_)
{
    return stepwatch_measurement_print_sized_(result_, sizeof *result_, stream_);
}

STEPWATCH_SHORTCUT_ void stepwatch_do_not_optimize(const void *object_)
{
    __asm__ __volatile__("" : : "r"(object_) : "memory");
}
#endif

#ifdef __cplusplus
}
#endif

#endif
