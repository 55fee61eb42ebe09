/* Compiles only if cuda_driver.h agrees with the toolkit. */
#include <cuda.h>

#include "base/vendor_check.h"
#include "gpu/cuda_driver.h"

/* cuda.h renames a function by a macro when a newer version replaces it. */
#define CHECK_FUNCTION(member, symbol, parameters)                                                 \
    STW_CHECK_TYPE(__typeof__(stw_cuda.member), __typeof__(&symbol))                               \
    _Static_assert(sizeof #symbol == sizeof STW_SPELLING(symbol), #symbol " was replaced");

STW_CUDA_CONSTANTS(STW_CHECK_CONSTANT)
STW_CUDA_FUNCTIONS(CHECK_FUNCTION)
STW_CHECK_TYPE(__typeof__(stw_cuda.elapsed), __typeof__(&cuEventElapsedTime))
#if CUDA_VERSION >= 12080
STW_CUDA_NEWER_FUNCTIONS(CHECK_FUNCTION)
#endif
