#include "config.h"

#include <stdlib.h>

#include "base/hash_table.h"

void stw_hash_insert(struct stw_hash_table *table, struct stw_hash_link *link, uint32_t hash)
{
    struct stw_hash_link **head = &table->buckets[hash & (table->size - 1)];

    *link = (struct stw_hash_link){*head, hash};
    *head = link;
    table->count++;
}

void stw_hash_move(struct stw_hash_table *table, struct stw_hash_link **buckets, uint32_t size)
{
    struct stw_hash_table old = *table;

    *table = (struct stw_hash_table){buckets, size, 0};
    for (uint32_t i = 0; i < old.size; i++) {
        for (struct stw_hash_link *link = old.buckets[i], *next; link; link = next) {
            next = link->next;
            stw_hash_insert(table, link, link->hash);
        }
    }
}

bool stw_hash_add(struct stw_hash_table *table, struct stw_hash_link *link, uint32_t hash)
{
    if (table->count == table->size) {
        uint32_t size = table->size ? 4 * table->size : 4;
        struct stw_hash_link **old = table->buckets;
        struct stw_hash_link **buckets = size ? calloc(size, sizeof(struct stw_hash_link *)) : NULL;

        if (!buckets)
            return false;
        stw_hash_move(table, buckets, size);
        free((void *)old);
    }
    stw_hash_insert(table, link, hash);
    return true;
}

void stw_hash_remove(struct stw_hash_table *table, const struct stw_hash_link *link)
{
    struct stw_hash_link **at = &table->buckets[link->hash & (table->size - 1)];

    while (*at != link)
        at = &(*at)->next;
    *at = link->next;
    table->count--;
}

void stw_hash_clear(struct stw_hash_table *table, void (*release)(void *link))
{
    for (uint32_t i = 0; release && i < table->size; i++) {
        for (struct stw_hash_link *link = table->buckets[i], *next; link; link = next) {
            next = link->next;
            release(link);
        }
    }
    free((void *)table->buckets);
    *table = (struct stw_hash_table){0};
}
