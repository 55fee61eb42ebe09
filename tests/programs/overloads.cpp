// Spends the same time in each of several C++ functions, some of which share a name.
#include <ctime>
#include <string>
#include <vector>

static volatile long sink;

#define BURN                                                                                       \
    for (std::clock_t end = std::clock() + CLOCKS_PER_SEC / 10; std::clock() < end;)               \
        for (long i = 0; i < 5000000; i++)                                                         \
    sink = i + __LINE__

namespace shop
{

template <typename T> struct basket {
    __attribute__((noinline)) std::vector<T> total(const std::vector<std::string> &) const
    {
        BURN;
        return {};
    }
};

__attribute__((noinline)) void weigh(int)
{
    BURN;
}

__attribute__((noinline)) void weigh(double)
{
    BURN;
}

template <int N> __attribute__((noinline)) int pack()
{
    BURN;
    return N;
}

} // namespace shop

int main()
{
    shop::basket<std::string>().total({});
    shop::weigh(1);
    shop::weigh(1.0);
    return shop::pack<1>() + shop::pack<2>() - 3;
}
