/* Compiles only if nvtx.h agrees with the toolkit. */
#include "config.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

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
STW_CHECK_CONSTANT(sizeof(NvtxExportTableCallbacks), sizeof(struct stw_nvtx_callbacks))
STW_CHECK_TYPE(__typeof__((struct stw_nvtx_callbacks){0}.get_table),
               __typeof__((NvtxExportTableCallbacks){0}.GetModuleFunctionTable))
