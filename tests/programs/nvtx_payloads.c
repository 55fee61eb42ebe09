/* Ranges by NVTX's payload extension, with each kind of message. */
#include <stddef.h>

#include <nvtx3/nvToolsExtPayload.h>

#define MESSAGE NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE

static nvtxDomainHandle_t net;

/* A payload of one byte, a double, and then this entry. */
static nvtxPayloadData_t payload(nvtxPayloadSchemaEntry_t last, const void *data, size_t size)
{
    nvtxPayloadSchemaEntry_t entries[] = {
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_CHAR}, {.type = NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE}, last};
    nvtxPayloadSchemaAttr_t schema = {.fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME |
                                                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                                                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                                                   NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES,
                                      .name = "AllReduce",
                                      .type = NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC,
                                      .entries = entries,
                                      .numEntries = 3};

    return (nvtxPayloadData_t){nvtxPayloadSchemaRegister(net, &schema), size, data};
}

static void range(nvtxPayloadData_t data)
{
    nvtxRangePushPayload(net, &data, 1);
    nvtxRangePopPayload(net, &data, 1);
}

int main(void)
{
    struct fields {
        char byte;
        double real;
        const void *pointer;
        char text[16];
    } fields = {.pointer = "pointer", .text = "four and more"};
    const uint64_t text = offsetof(struct fields, text);
    const uint64_t string = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING;
    nvtxEventAttributes_t event = {.version = NVTX_VERSION, .size = sizeof event};

    nvtxRangePushA("plain");
    nvtxRangePopPayload(NULL, NULL, 0);
    nvtxRangePushPayload(NULL, NULL, 0);
    nvtxRangePop();

    net = nvtxDomainCreateA("net");

    nvtxPayloadData_t data[] = {payload(
        (nvtxPayloadSchemaEntry_t){.flags = MESSAGE, .type = string}, &fields, sizeof fields)};

    range(*data);
    event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    event.reserved0 = 1;
    event.payload.ullValue = (uintptr_t)data;
    nvtxDomainRangePushEx(net, &event);
    nvtxDomainRangePop(net);
    nvtxRangeEndPayload(net, nvtxRangeStartPayload(net, data, 1), NULL, 0);

    range(payload(
        (nvtxPayloadSchemaEntry_t){
            .flags = MESSAGE, .type = string, .arrayOrUnionDetail = 4, .offset = text},
        &fields, sizeof fields));
    fields.pointer = nvtxDomainRegisterStringA(net, "registered");
    range(payload(
        (nvtxPayloadSchemaEntry_t){.flags = MESSAGE,
                                   .type = NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE},
        &fields, sizeof fields));
    fields = (struct fields){.text = "at the end, cut"};
    range(payload(
        (nvtxPayloadSchemaEntry_t){.flags = MESSAGE | NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED,
                                   .type = string,
                                   .offset = text},
        &fields, text + 10));
    range(payload((nvtxPayloadSchemaEntry_t){.type = NVTX_PAYLOAD_ENTRY_TYPE_INT}, &fields,
                  sizeof fields));
    return 0;
}
