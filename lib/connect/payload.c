#include "config.h"

#include <errno.h>
#include <stdlib.h>

#include "connect/module.h"
#include "connect/payload.h"

enum message_place {
    NO_MESSAGE,
    EMBEDDED,
    POINTED_TO,
    REGISTERED
};

/* What is kept of a schema. It is never changed or freed. */
struct schema {
    struct stw_hash_link link;
    const void *domain;
    uint64_t id;
    enum message_place place;
    uint64_t offset; /* of the message in a payload */
    uint64_t length; /* of a fixed-size string, or else 0 */
    char name[];
};

static struct stw_module_table schemas;
static uint64_t next_id = STW_NVTX_FIRST_DYNAMIC_SCHEMA;
static struct stw_nvtx_type basic_types[STW_NVTX_PAYLOAD_ENTRY_TYPE_INFO_ARRAY_SIZE];

void stw_payload_start(const struct stw_nvtx_type *types)
{
    stw_module_lock();
    /* The first element holds the length of the table. */
    for (size_t i = 1; types && i < types[0].size && i < STW_COUNT(basic_types); i++)
        basic_types[i] = types[i];
    stw_module_unlock();
}

static uint64_t array_kind(const struct stw_nvtx_entry *entry)
{
    return entry->flags & (STW_NVTX_PAYLOAD_ENTRY_FLAG_IS_ARRAY |
                           STW_NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_LENGTH_PAYLOAD_INDEX);
}

static bool has_fixed_length(const struct stw_nvtx_entry *entry)
{
    return !array_kind(entry) || array_kind(entry) == STW_NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_FIXED_SIZE;
}

/* How an entry holds a string, if it does so in a way that we can read. */
static enum message_place string_place(const struct stw_nvtx_entry *entry)
{
    bool terminated =
        array_kind(entry) == STW_NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED && !entry->length;

    if (entry->flags & (STW_NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_BASE |
                        STW_NVTX_PAYLOAD_ENTRY_FLAG_OFFSET_FROM_HERE))
        return NO_MESSAGE;
    if (entry->type == STW_NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE)
        return array_kind(entry) || entry->flags & STW_NVTX_PAYLOAD_ENTRY_FLAG_POINTER ? NO_MESSAGE
                                                                                       : REGISTERED;
    if ((entry->type != STW_NVTX_PAYLOAD_ENTRY_TYPE_CSTRING &&
         entry->type != STW_NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF8) ||
        (!terminated && !has_fixed_length(entry)))
        return NO_MESSAGE;
    if (entry->flags & STW_NVTX_PAYLOAD_ENTRY_FLAG_POINTER ||
        (!array_kind(entry) && !entry->length))
        return POINTED_TO;
    return EMBEDDED;
}

/* The size of an entry, or 0 if that is unknown or varies. Its alignment is 0 if that is unknown.
 */
static uint64_t entry_size(const struct stw_nvtx_entry *entry, uint64_t *alignment)
{
    enum message_place place = string_place(entry);
    struct stw_nvtx_type type = {0};

    if (place == POINTED_TO || place == REGISTERED ||
        entry->flags & STW_NVTX_PAYLOAD_ENTRY_FLAG_POINTER) {
        *alignment = _Alignof(void *);
        return sizeof(void *);
    }
    if (place == EMBEDDED) {
        *alignment = 1;
        return entry->length;
    }
    if (entry->type == STW_NVTX_PAYLOAD_ENTRY_TYPE_CATEGORY ||
        entry->type == STW_NVTX_PAYLOAD_ENTRY_TYPE_COLOR_ARGB)
        type = basic_types[STW_NVTX_PAYLOAD_ENTRY_TYPE_UINT32];
    else if (entry->type < STW_COUNT(basic_types))
        type = basic_types[entry->type];
    *alignment = type.alignment;
    return !has_fixed_length(entry) ? 0 : array_kind(entry) ? type.size * entry->length : type.size;
}

/* An entry with no offset follows the one before it, as a member of a struct would. */
static void find_message(struct schema *kept, const struct stw_nvtx_schema *schema)
{
    uint64_t packing =
        schema->fields & STW_NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ALIGNMENT ? schema->packing : 0;
    uint64_t end = 0;
    bool end_is_known = true;

    for (size_t i = 0; i < schema->entry_count; i++) {
        const struct stw_nvtx_entry *entry = &schema->entries[i];
        uint64_t alignment, size = entry_size(entry, &alignment);
        bool is_placed = entry->offset || i == 0 || (end_is_known && alignment);
        uint64_t offset = entry->offset;

        alignment = packing && packing < alignment ? packing : alignment;
        if (!offset && alignment)
            offset = (end + alignment - 1) / alignment * alignment;
        if (is_placed && entry->flags & STW_NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE) {
            kept->place = string_place(entry);
            kept->offset = offset;
            kept->length = entry->length;
        }
        end = offset + size;
        end_is_known = is_placed && size;
    }
}

static uint32_t hash_of(const void *domain, uint64_t id)
{
    return (uint32_t)stw_mix(stw_mix((uintptr_t)domain) ^ id);
}

/* With the lock held. */
static const struct schema *find_schema(const void *domain, uint64_t id)
{
    uint32_t hash = hash_of(domain, id);

    STW_EACH_MATCH(struct schema, schema, link, stw_module_items(&schemas), hash)
        if (schema->domain == domain && schema->id == id)
            return schema;
    return NULL;
}

static uint64_t add_schema(const void *domain, const struct stw_nvtx_schema *schema)
{
    const uint64_t layout_fields =
        STW_NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES | STW_NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES;
    uint64_t id = schema->fields & STW_NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID && schema->id
                      ? schema->id
                      : next_id++;
    const char *name = schema->fields & STW_NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME && schema->name
                           ? schema->name
                           : "";

    if (find_schema(domain, id))
        return id;

    struct schema *kept = calloc(1, sizeof *kept + strlen(name) + 1);

    if (!kept)
        return 0;
    kept->domain = domain;
    kept->id = id;
    memcpy(kept->name, name, strlen(name) + 1);
    if ((schema->fields & layout_fields) == layout_fields && schema->entries &&
        (schema->type == STW_NVTX_PAYLOAD_SCHEMA_TYPE_STATIC ||
         schema->type == STW_NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC))
        find_message(kept, schema);
    if (stw_module_add(&schemas, &kept->link, hash_of(domain, id)))
        return id;
    free(kept);
    return 0;
}

uint64_t stw_payload_register(const void *domain, const struct stw_nvtx_schema *schema)
{
    int saved = errno;

    stw_module_lock();

    uint64_t id = schema ? add_schema(domain, schema) : 0;

    stw_module_unlock();
    errno = saved;
    return id;
}

static void read_message(struct stw_payload_message *message, const struct schema *schema,
                         const struct stw_nvtx_payload *payload)
{
    if (schema->place == NO_MESSAGE || !payload->data || schema->offset >= payload->size)
        return;

    const char *text = (const char *)payload->data + schema->offset;
    size_t most = payload->size - (size_t)schema->offset;

    if (schema->place != EMBEDDED) {
        const void *pointer;

        if (most < sizeof pointer)
            return;
        memcpy(&pointer, text, sizeof pointer);
        text = pointer;
        most = SIZE_MAX;
    }
    if (!text)
        return;
    message->type = schema->place == REGISTERED ? STW_NVTX_MESSAGE_TYPE_REGISTERED
                                                : STW_NVTX_MESSAGE_TYPE_ASCII;
    message->text = text;
    if (schema->place == EMBEDDED || (schema->place == POINTED_TO && schema->length)) {
        most = schema->length && schema->length < most ? (size_t)schema->length : most;

        size_t length =
            strnlen(text, most < sizeof message->copy ? most : sizeof message->copy - 1);

        memcpy(message->copy, text, length);
        message->copy[length] = '\0';
        message->text = message->copy;
    }
}

void stw_payload_read(struct stw_payload_message *message, const void *domain,
                      const struct stw_nvtx_payload *payloads, size_t count)
{
    message->type = STW_NVTX_MESSAGE_TYPE_ASCII;
    message->text = NULL;
    for (size_t i = 0; payloads && i < count; i++) {
        stw_module_lock();

        const struct schema *schema = find_schema(domain, payloads[i].schema);

        stw_module_unlock();
        if (schema && !message->text && *schema->name)
            message->text = schema->name;
        if (schema)
            read_message(message, schema, &payloads[i]);
    }
}
