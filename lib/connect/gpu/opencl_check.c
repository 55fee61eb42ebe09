/* Compiles only if opencl_api.h agrees with the OpenCL headers. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include "base/vendor_check.h"
#include "connect/gpu/opencl_api.h"

#define CHECK_ENTRY(index, name)                                                                   \
    _Static_assert(offsetof(cl_icd_dispatch, name) == (index) * sizeof(void *), #name " moved");   \
    STW_CHECK_TYPE(__typeof__(stw_next.name), __typeof__(((cl_icd_dispatch *)0)->name))
#define CHECK_FUNCTION(index, result, name, parameters) CHECK_ENTRY(index, name)
#define CHECK_COMMAND(index, name, parameters, arguments, members) CHECK_ENTRY(index, name)

STW_LAYER_CONSTANTS(STW_CHECK_CONSTANT)
STW_LAYER_FUNCTIONS(CHECK_FUNCTION)
STW_LAYER_COMMANDS(CHECK_COMMAND)
_Static_assert(sizeof(cl_icd_dispatch) >= STW_LAYER_TABLE_SIZE * sizeof(void *), "a short table");
