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

#define STW_NVTX_PAYLOAD_CONSTANTS(X)                                                              \
    X(NVTX_EXT_PAYLOAD_MODULEID, 2)                                                                \
    X(NVTX_EXT_PAYLOAD_COMPATID, 0x0104)                                                           \
    X(NVTX_PAYLOAD_ENTRY_FLAG_POINTER, 1 << 1)                                                     \
    X(NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_BASE, 1 << 2)                                            \
    X(NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_HERE, 1 << 3)                                            \
    X(NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE, 1 << 4)                                            \
    X(NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED, 2 << 4)                                       \
    X(NVTX_PAYLOAD_ENTRY_FLAG_IS_ARRAY, 3 << 4)                                                    \
    X(NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_PAYLOAD_INDEX, 4 << 4)                                  \
    X(NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE, 1 << 10)                                              \
    X(NVTX_PAYLOAD_ENTRY_TYPE_UINT32, 16)                                                          \
    X(NVTX_PAYLOAD_ENTRY_TYPE_INFO_ARRAY_SIZE, 28)                                                 \
    X(NVTX_PAYLOAD_ENTRY_TYPE_CATEGORY, 68)                                                        \
    X(NVTX_PAYLOAD_ENTRY_TYPE_COLOR_ARGB, 69)                                                      \
    X(NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, 75)                                                         \
    X(NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF8, 76)                                                    \
    X(NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE, 80)                                   \
    X(NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, 1)                                                          \
    X(NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC, 2)                                                         \
    X(NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME, 1 << 1)                                                 \
    X(NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES, 1 << 4)                                              \
    X(NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES, 1 << 5)                                          \
    X(NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ALIGNMENT, 1 << 7)                                            \
    X(NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID, 1 << 8)                                            \
    X(NVTX3EXT_CBID_nvtxPayloadSchemaRegister, 0)                                                  \
    X(NVTX3EXT_CBID_nvtxRangePushPayload, 3)                                                       \
    X(NVTX3EXT_CBID_nvtxRangePopPayload, 4)                                                        \
    X(NVTX3EXT_CBID_nvtxRangeStartPayload, 5)                                                      \
    X(NVTX3EXT_CBID_nvtxRangeEndPayload, 6)                                                        \
    X(NVTX_PAYLOAD_TYPE_EXT, (int32_t)0xDFBD0009)

#define STW_NVTX_FIRST_DYNAMIC_SCHEMA (UINT64_C(1) << 32)

#define STW_NVTX_CONSTANT(name, value) STW_##name = (value),

enum {
    STW_NVTX_CONSTANTS(STW_NVTX_CONSTANT)
};

enum {
    STW_NVTX_PAYLOAD_CONSTANTS(STW_NVTX_CONSTANT)
};

struct stw_nvtx_attributes {
    uint16_t version;
    uint16_t size;
    uint32_t unused[3]; /* category and colour */
    int32_t payload_type;
    int32_t payload_count;
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

typedef void (*stw_nvtx_function)(void);

struct stw_nvtx_callbacks {
    size_t size;
    int (*get_table)(unsigned module, stw_nvtx_function ***table, unsigned *count);
};

/* The payload extension. */

struct stw_nvtx_payload {
    uint64_t schema;
    size_t size;
    const void *data;
};

struct stw_nvtx_entry {
    uint64_t flags;
    uint64_t type;
    const char *labels[2];
    uint64_t length;
    uint64_t offset;
    const void *unused[2];
};

struct stw_nvtx_schema {
    uint64_t fields; /* which of the others are set */
    const char *name;
    uint64_t type;
    uint64_t flags;
    const struct stw_nvtx_entry *entries;
    size_t entry_count;
    size_t size;
    size_t packing;
    uint64_t id;
};

struct stw_nvtx_type {
    uint16_t size;
    uint16_t alignment;
};

struct stw_nvtx_segment {
    size_t id;
    size_t slot_count;
    intptr_t *slots;
};

struct stw_nvtx_extension {
    uint16_t version;
    uint16_t size;
    uint16_t module;
    uint16_t compatibility;
    size_t segment_count;
    struct stw_nvtx_segment *segments;
    stw_nvtx_function unused;
    const struct stw_nvtx_type *types;
};

#endif
