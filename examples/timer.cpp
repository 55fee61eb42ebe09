// c++ timer.cpp $(pkg-config --cflags --libs stepwatch) && stepwatch -- ./a.out
#include <algorithm>
#include <iostream>
#include <random>
#include <vector>

#include <stepwatch.hpp>

int main()
{
    const stepwatch::timer whole("whole program", std::cout); // prints itself at the end
    stepwatch::timer sorting("sort");
    std::vector<unsigned long> numbers(100000);
    std::mt19937 random;

    sorting.reset();
    for (int round = 0; round < 5; round++) {
        STEPWATCH_SCOPE("round");

        std::generate(numbers.begin(), numbers.end(), std::ref(random));
        sorting.resume();
        std::sort(numbers.begin(), numbers.end());
        sorting.pause();
    }
    std::cout << sorting << '\n';
}
