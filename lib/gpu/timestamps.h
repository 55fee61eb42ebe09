/* Keeping timestamps for reuse, and the lock that the GPU code shares. */
#ifndef STW_GPU_TIMESTAMPS_H
#define STW_GPU_TIMESTAMPS_H

#include "gpu/backend.h"

/* One lock guards the pools, the spans and the back ends. Nobody waits for a device while holding
 * it. */
void stw_gpu_lock(void);
void stw_gpu_unlock(void);
void stw_gpu_disable_cancel(void); /* with the lock held, before a call of a driver */
bool stw_gpu_holds_lock(void);
void stw_gpu_forget_lock(void);

/* A timestamp from the pool, or NULL if it has none. Called without the lock. */
struct stw_timestamp *stw_timestamp_take(struct stw_timestamp_pool *pool);

/* Gives a timestamp its one user, as it is about to be placed. */
void stw_timestamp_start(struct stw_timestamp *timestamp, void *stream, uintptr_t owner);

/* These give up one use of a timestamp, with the lock held and without it. NULL is allowed. */
void stw_timestamp_release(struct stw_timestamp *timestamp);
void stw_timestamp_drop(struct stw_timestamp *timestamp);

/* Frees the pool's timestamps, now and as they come back. Called with the lock held. */
void stw_timestamp_pool_close(struct stw_timestamp_pool *pool);

#endif
