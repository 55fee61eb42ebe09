// Tracy's zones, with its stream being read, since it is slower with no reader.
#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <string>
#include <thread>
#include <vector>

#include <common/TracyProtocol.hpp>
#include <tracy/Tracy.hpp>

#include "bench.h"

static std::vector<std::string> names;

static void discard_stream()
{
    static char sink[1 << 16];
    const uint32_t version = tracy::ProtocolVersion;
    sockaddr_in address = {};
    int fd;

    address.sin_family = AF_INET;
    address.sin_port = htons(8086);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    while (connect(fd = socket(AF_INET, SOCK_STREAM, 0), reinterpret_cast<sockaddr *>(&address),
                   sizeof address) != 0) {
        close(fd);
        usleep(10000);
    }
    send(fd, tracy::HandshakeShibboleth, tracy::HandshakeShibbolethSize, 0);
    send(fd, &version, sizeof version, 0);
    while (recv(fd, sink, sizeof sink, 0) > 0)
        continue;
}

static void one_name(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        ZoneScopedN("assemble");
    }
}

static void many_names(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        ZoneTransientN(zone, names[static_cast<size_t>(i % 1000)].c_str(), true);
    }
}

int main()
{
    static const bench_case cases[] = {
        {"floor: two bare counter reads", bench_floor, 0},
        {"Tracy, one name", one_name, 0},
        {"Tracy, among 1,000 run-time names", many_names, 0},
    };

    for (int i = 0; i < 1000; i++)
        names.push_back("kernel_" + std::to_string(i));
    std::thread(discard_stream).detach();
    for (int tries = 0; !TracyIsConnected; tries++) {
        if (tries == 500)
            _exit(EXIT_FAILURE);
        usleep(10000);
    }
    bench_run(cases, sizeof cases / sizeof *cases, 200000);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}
