/* A chained hash table whose items hold their own links. The user hashes and compares the keys, and
 * owns the items. All zeros is an empty table. */
#ifndef STW_HASH_TABLE_H
#define STW_HASH_TABLE_H

#include <stdbool.h>

#include "base/hash.h"

struct stw_hash_link {
    struct stw_hash_link *next;
    uint32_t hash;
};

struct stw_hash_table {
    struct stw_hash_link **buckets;
    uint32_t size; /* a power of two, or 0 */
    uint32_t count;
};

/* The item of the first link from this one on that has the hash, or NULL. */
static inline void *stw_hash_match(struct stw_hash_link *link, uint32_t hash, size_t offset)
{
    while (link && link->hash != hash)
        link = link->next;
    return link ? (char *)link - offset : NULL;
}

static inline struct stw_hash_link *stw_hash_chain(const struct stw_hash_table *table,
                                                   uint32_t hash)
{
    return table->size ? table->buckets[hash & (table->size - 1)] : NULL;
}

/* Loops over the items with this hash. Each is a `type`, whose link is its member `member`. */
#define STW_EACH_MATCH(type, item, member, table, wanted)                                          \
    for (__typeof__(type) *item =                                                                  \
             stw_hash_match(stw_hash_chain(table, wanted), wanted, offsetof(type, member));        \
         item; (item) = stw_hash_match((item)->member.next, wanted, offsetof(type, member)))

/* Adds an item, and grows the table with malloc() when it is full. False if memory runs out. */
bool stw_hash_add(struct stw_hash_table *table, struct stw_hash_link *link, uint32_t hash);

void stw_hash_remove(struct stw_hash_table *table, const struct stw_hash_link *link);

/* Frees what stw_hash_add() allocated. `release`, unless NULL, is called with each item's link. */
void stw_hash_clear(struct stw_hash_table *table, void (*release)(void *link));

/* For code that may not call malloc(): stw_hash_move() puts the items into `size` zeroed buckets
 * that the caller owns, and stw_hash_insert() adds to a table that has buckets, without growing. */
void stw_hash_move(struct stw_hash_table *table, struct stw_hash_link **buckets, uint32_t size);
void stw_hash_insert(struct stw_hash_table *table, struct stw_hash_link *link, uint32_t hash);

#endif
