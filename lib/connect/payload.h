/* NVTX's payload extension, in which a registered schema says where a range's message is. */
#ifndef STW_PAYLOAD_H
#define STW_PAYLOAD_H

#include "connect/nvtx.h"

/* A message, in the terms of struct stw_nvtx_attributes. */
struct stw_payload_message {
    int32_t type;
    const void *text; /* NULL if there is none */
    char copy[1024];  /* for a string that need not end in a NUL */
};

/* Takes NVTX's table of the sizes of basic types. */
void stw_payload_start(const struct stw_nvtx_type *types);

/* Returns the schema's id, or 0 on failure. */
uint64_t stw_payload_register(const void *domain, const struct stw_nvtx_schema *schema);

/* The last message among the payloads, or else the name of the first one's schema. */
void stw_payload_read(struct stw_payload_message *message, const void *domain,
                      const struct stw_nvtx_payload *payloads, size_t count);

#endif
