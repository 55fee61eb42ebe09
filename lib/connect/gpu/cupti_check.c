/* Compiles only if cupti_api.h agrees with the toolkit. */
#include <cupti.h>

#define STW_CUPTI_RECORD CUpti_Activity
#define STW_CUPTI_SUBSCRIPTION CUpti_SubscriberParams

#if CUPTI_API_VERSION < 130000
typedef struct stw_cupti_subscription CUpti_SubscriberParams;
#endif

#include "base/vendor_check.h"
#include "connect/gpu/cupti_api.h"

#define CHECK_FUNCTION(member, symbol, parameters)                                                 \
    STW_CHECK_TYPE(__typeof__(stw_cupti.member), __typeof__(&symbol))

#define CHECK_MEMBER(ours, member, theirs, twin)                                                   \
    _Static_assert(offsetof(struct ours, member) == offsetof(theirs, twin) &&                      \
                       sizeof((struct ours *)0)->member == sizeof((theirs *)0)->twin,              \
                   #theirs "." #twin " differs");

#define CHECK_TIMES(ours, theirs)                                                                  \
    CHECK_MEMBER(ours, kind, theirs, kind)                                                         \
    CHECK_MEMBER(ours, start, theirs, start)                                                       \
    CHECK_MEMBER(ours, end, theirs, end)                                                           \
    CHECK_MEMBER(ours, context, theirs, contextId)                                                 \
    CHECK_MEMBER(ours, stream, theirs, streamId)                                                   \
    _Static_assert(sizeof(theirs) <= STW_CUPTI_LARGEST_RECORD, #theirs " has grown");

#define CHECK_KERNEL(theirs)                                                                       \
    CHECK_TIMES(stw_cupti_kernel, theirs)                                                          \
    CHECK_MEMBER(stw_cupti_kernel, correlation, theirs, correlationId)                             \
    CHECK_MEMBER(stw_cupti_kernel, name, theirs, name)

#define CHECK_TRANSFER(theirs)                                                                     \
    CHECK_TIMES(stw_cupti_transfer, theirs)                                                        \
    CHECK_MEMBER(stw_cupti_transfer, bytes, theirs, bytes)

#define CHECK_COPY(theirs)                                                                         \
    CHECK_TRANSFER(theirs)                                                                         \
    CHECK_MEMBER(stw_cupti_transfer, direction, theirs, copyKind)                                  \
    CHECK_MEMBER(stw_cupti_transfer, correlation, theirs, correlationId)

STW_CUPTI_CONSTANTS(STW_CHECK_CONSTANT)
STW_CUPTI_FUNCTIONS(CHECK_FUNCTION)
_Static_assert((int)CUPTI_DRIVER_TRACE_CBID_SIZE <= STW_CUPTI_MOST_FUNCTIONS, "too many functions");

CHECK_KERNEL(CUpti_ActivityKernel6)
CHECK_COPY(CUpti_ActivityMemcpy4)
CHECK_TRANSFER(CUpti_ActivityMemset3)
CHECK_MEMBER(stw_cupti_transfer, correlation, CUpti_ActivityMemset3, correlationId)
CHECK_TRANSFER(CUpti_ActivityMemcpyPtoP3)
CHECK_MEMBER(stw_cupti_peer_copy, correlation, CUpti_ActivityMemcpyPtoP3, correlationId)

CHECK_MEMBER(stw_cupti_call, site, CUpti_CallbackData, callbackSite)
CHECK_MEMBER(stw_cupti_call, result, CUpti_CallbackData, functionReturnValue)
CHECK_MEMBER(stw_cupti_call, user_data, CUpti_CallbackData, correlationData)
CHECK_MEMBER(stw_cupti_call, correlation, CUpti_CallbackData, correlationId)

#if CUPTI_API_VERSION >= 130000
STW_CUPTI_NEWER_FUNCTIONS(CHECK_FUNCTION)
CHECK_KERNEL(CUpti_ActivityKernel10)
CHECK_COPY(CUpti_ActivityMemcpy6)
CHECK_TRANSFER(CUpti_ActivityMemset4)
CHECK_MEMBER(stw_cupti_transfer, correlation, CUpti_ActivityMemset4, correlationId)
CHECK_TRANSFER(CUpti_ActivityMemcpyPtoP4)
CHECK_MEMBER(stw_cupti_transfer, direction, CUpti_ActivityMemcpyPtoP4, copyKind)
CHECK_MEMBER(stw_cupti_peer_copy, correlation, CUpti_ActivityMemcpyPtoP4, correlationId)
CHECK_MEMBER(stw_cupti_subscription, name, CUpti_SubscriberParams, subscriberName)
CHECK_MEMBER(stw_cupti_subscription, rival, CUpti_SubscriberParams, oldSubscriberName)
CHECK_MEMBER(stw_cupti_subscription, rival_size, CUpti_SubscriberParams, oldSubscriberSize)
#endif
