/* The cost of NVTX ranges through the module. */
#include <nvtx3/nvToolsExt.h>

#include "bench.h"

static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t plain, registered, wide;

static void push_pop(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        nvtxRangePushA("assemble");
        nvtxRangePop();
    }
}

static void nested(long repeats)
{
    for (long i = 0; i < repeats; i += 3) {
        nvtxRangePushA("frame");
        nvtxRangePushA("physics");
        nvtxRangePop();
        nvtxRangePushA("render");
        nvtxRangePop();
        nvtxRangePop();
    }
}

static void in_domain(long repeats, const nvtxEventAttributes_t *event)
{
    for (long i = 0; i < repeats; i++) {
        nvtxDomainRangePushEx(domain, event);
        nvtxDomainRangePop(domain);
    }
}

static void domain_plain(long repeats)
{
    in_domain(repeats, &plain);
}

static void domain_registered(long repeats)
{
    in_domain(repeats, &registered);
}

static void domain_wide(long repeats)
{
    in_domain(repeats, &wide);
}

static void start_end(long repeats)
{
    for (long i = 0; i < repeats; i++)
        nvtxRangeEnd(nvtxRangeStartA("request"));
}

int main(void)
{
    static const struct bench_case cases[] = {
        {"floor: two bare counter reads", bench_floor, 0},
        {"push + pop", push_pop, 1.5},
        {"push + pop, nested", nested, 1.5},
        {"push + pop in a domain, a registered string", domain_registered, 1.5},
        {"push + pop in a domain, a plain string", domain_plain, 1.5},
        {"push + pop in a domain, a wide string", domain_wide, 1.5},
        {"start + end", start_end, 2},
    };

    domain = nvtxDomainCreateA("solver");
    plain = (nvtxEventAttributes_t){.version = NVTX_VERSION, .size = sizeof plain};
    registered = wide = plain;
    plain.messageType = NVTX_MESSAGE_TYPE_ASCII;
    plain.message.ascii = "interpolate";
    registered.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    registered.message.registered = nvtxDomainRegisterStringA(domain, "precondition");
    wide.messageType = NVTX_MESSAGE_TYPE_UNICODE;
    wide.message.unicode = L"exchange";
    bench_run(cases, sizeof cases / sizeof *cases, 300000);
    return EXIT_SUCCESS;
}
