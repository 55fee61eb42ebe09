// The C++ timer class.
#include <sstream>
#include <type_traits>

#include <stepwatch.hpp>

#include "expect.h"

static_assert(!std::is_copy_constructible<stepwatch::timer>::value, "it has one owner");
static_assert(std::is_nothrow_move_constructible<stepwatch::timer>::value, "it suits containers");

int main()
{
    std::ostringstream out;
    stepwatch::timer timer("a\nb");

    usleep(2000);
    EXPECT(timer.lap() >= 0.002);
    timer.pause();
    EXPECT(timer.count() == 2 && timer.duration().count() == timer.elapsed());
    timer.restart();
    timer.pause();
    EXPECT(timer.count() == 3 && timer.elapsed() >= 0.002);
    timer.reset();
    out << timer;
    EXPECT(out.str() == "a\\nb: average -, total 0 ns, count 0");

    out.str("");
    {
        stepwatch::timer first("first", out);
        stepwatch::timer second("second", out);
        stepwatch::timer moved(std::move(first));

        second = std::move(moved);
        EXPECT(out.str().find("second: average ") == 0);
        out.str("");
    }
    EXPECT(out.str().find("first: ") == 0 && out.str().find('\n') == out.str().size() - 1);

    try {
        stepwatch::timer::opencl("none", nullptr);
        return EXIT_FAILURE;
    } catch (const std::system_error &error) {
        EXPECT(strstr(error.what(), stepwatch_gpu_error()));
    }
}
