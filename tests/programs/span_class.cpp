// stepwatch::span, and a scope under a parent.
#include <thread>
#include <utility>
#include <vector>

#include <stepwatch.hpp>

int main()
{
    std::vector<stepwatch::span> spans;

    STEPWATCH_SCOPE("serve");
    for (int i = 0; i < 5; i++)
        spans.emplace_back(std::string("request"));
    spans[0].end();
    spans[1] = stepwatch::span("other");

    const stepwatch_parent parent = stepwatch_current();

    std::thread([&] {
        STEPWATCH_SCOPE_UNDER(parent, "reply");
        spans.clear();
    }).join();
}
