/* The part of NVTX's interface for tools that we use. nvtx_check.c compares it with nvtx3. */
#ifndef STW_NVTX_H
#define STW_NVTX_H

#include <stddef.h>
#include <stdint.h>

#define STW_NVTX_CONSTANTS(X)                                                                      \
    X(NVTX_ETID_CALLBACKS, 1)                                                                      \
    X(NVTX_CB_MODULE_CORE, 1)                                                                      \
    X(NVTX_CB_MODULE_CORE2, 5)                                                                     \
    X(NVTX_CBID_CORE_RangeStartEx, 4)                                                              \
    X(NVTX_CBID_CORE_RangeStartA, 5)                                                               \
    X(NVTX_CBID_CORE_RangeStartW, 6)                                                               \
    X(NVTX_CBID_CORE_RangeEnd, 7)                                                                  \
    X(NVTX_CBID_CORE_RangePushEx, 8)                                                               \
    X(NVTX_CBID_CORE_RangePushA, 9)                                                                \
    X(NVTX_CBID_CORE_RangePushW, 10)                                                               \
    X(NVTX_CBID_CORE_RangePop, 11)                                                                 \
    X(NVTX_CBID_CORE2_DomainRangeStartEx, 2)                                                       \
    X(NVTX_CBID_CORE2_DomainRangeEnd, 3)                                                           \
    X(NVTX_CBID_CORE2_DomainRangePushEx, 4)                                                        \
    X(NVTX_CBID_CORE2_DomainRangePop, 5)                                                           \
    X(NVTX_CBID_CORE2_DomainRegisterStringA, 10)                                                   \
    X(NVTX_CBID_CORE2_DomainRegisterStringW, 11)                                                   \
    X(NVTX_CBID_CORE2_DomainCreateA, 12)                                                           \
    X(NVTX_CBID_CORE2_DomainCreateW, 13)                                                           \
    X(NVTX_MESSAGE_TYPE_ASCII, 1)                                                                  \
    X(NVTX_MESSAGE_TYPE_UNICODE, 2)                                                                \
    X(NVTX_MESSAGE_TYPE_REGISTERED, 3)

#define STW_NVTX_CONSTANT(name, value) STW_##name = (value),

enum {
    STW_NVTX_CONSTANTS(STW_NVTX_CONSTANT)
};

struct stw_nvtx_attributes {
    uint16_t version;
    uint16_t size;
    uint32_t unused[5]; /* category, colour and the type of the payload */
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

typedef void (*stw_nvtx_function)(void);

struct stw_nvtx_callbacks {
    size_t size;
    int (*get_table)(unsigned module, stw_nvtx_function ***table, unsigned *count);
};

#endif
