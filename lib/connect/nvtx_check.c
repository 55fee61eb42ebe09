/* Compiles only if nvtx.h agrees with the toolkit. */
#include "config.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

#include "base/vendor_check.h"
#include "connect/nvtx.h"

#define CHECK_OFFSET(ours, theirs)                                                                 \
    STW_CHECK_CONSTANT(offsetof(nvtxEventAttributes_t, theirs),                                    \
                       offsetof(struct stw_nvtx_attributes, ours))

STW_NVTX_CONSTANTS(STW_CHECK_CONSTANT)
STW_CHECK_CONSTANT(sizeof(nvtxEventAttributes_t), sizeof(struct stw_nvtx_attributes))
CHECK_OFFSET(size, size)
CHECK_OFFSET(message_type, messageType)
CHECK_OFFSET(message, message)
CHECK_OFFSET(payload_type, payloadType)
CHECK_OFFSET(payload_count, reserved0)
STW_CHECK_CONSTANT(sizeof(NvtxExportTableCallbacks), sizeof(struct stw_nvtx_callbacks))
STW_CHECK_TYPE(__typeof__((struct stw_nvtx_callbacks){0}.get_table),
               __typeof__((NvtxExportTableCallbacks){0}.GetModuleFunctionTable))

/* Older toolkits lack the payload extension, or have a version of it that the module leaves alone.
 */
#if defined(NVTX_PAYLOAD_API_FUNCTIONS_DEFERRED_V1) && NVTX_EXT_PAYLOAD_COMPATID == 0x0104
#define CHECK_MEMBER(our_type, ours, their_type, theirs)                                           \
    STW_CHECK_CONSTANT(offsetof(their_type, theirs), offsetof(struct our_type, ours))

STW_NVTX_PAYLOAD_CONSTANTS(STW_CHECK_CONSTANT)
STW_CHECK_CONSTANT(NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START, STW_NVTX_FIRST_DYNAMIC_SCHEMA)
STW_CHECK_CONSTANT(sizeof(nvtxPayloadData_t), sizeof(struct stw_nvtx_payload))
STW_CHECK_CONSTANT(sizeof(nvtxPayloadSchemaEntry_t), sizeof(struct stw_nvtx_entry))
STW_CHECK_CONSTANT(sizeof(nvtxExtModuleInfo_t), sizeof(struct stw_nvtx_extension))
CHECK_MEMBER(stw_nvtx_entry, offset, nvtxPayloadSchemaEntry_t, offset)
CHECK_MEMBER(stw_nvtx_schema, id, nvtxPayloadSchemaAttr_t, schemaId)
CHECK_MEMBER(stw_nvtx_segment, slots, nvtxExtModuleSegment_t, functionSlots)
#endif
