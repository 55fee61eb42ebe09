/* A quick hash of a name, for tables in memory. */
#ifndef STW_HASH_H
#define STW_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t stw_load64(const char *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    return word;
}

typedef uint64_t stw_two_words __attribute__((vector_size(16)));

/* Sets the bits in which 16 bytes differ. Some ABIs cannot pass the words by value. */
static inline void stw_compare16(stw_two_words *differs, const char *left, const char *right)
{
    stw_two_words one, other;

    memcpy(&one, left, sizeof one);
    memcpy(&other, right, sizeof other);
    *differs |= one ^ other;
}

/* Every byte of a name of fewer than 8, in a word. */
static inline uint64_t stw_load_short(const char *bytes, size_t length)
{
    uint32_t head, tail;

    if (length < 4) {
        const unsigned char *at = (const unsigned char *)bytes;

        return length ? at[0] | (uint32_t)at[length / 2] << 8 | (uint32_t)at[length - 1] << 16 : 0;
    }
    memcpy(&head, bytes, sizeof head);
    memcpy(&tail, bytes + length - 4, sizeof tail);
    return (uint64_t)tail << 32 | head;
}

static inline uint64_t stw_mix(uint64_t word)
{
    word *= UINT64_C(0x9e3779b97f4a7c15);
    return word ^ word >> 32;
}

static inline uint32_t stw_hash(uint64_t seed, const char *name, size_t length)
{
    uint64_t hash = stw_mix(seed << 8 ^ length);

    for (size_t at = 0; at + 8 < length; at += 8)
        hash = stw_mix(hash ^ stw_load64(name + at));
    hash ^= length < 8 ? stw_load_short(name, length) : stw_load64(name + length - 8);
    return (uint32_t)stw_mix(stw_mix(hash));
}

#endif
