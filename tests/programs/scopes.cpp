// Regions in C++: in static constructors and destructors, and under an exception.
#include <stdexcept>
#include <string>
#include <utility>

#include <stepwatch.h>

static struct Early {
    Early()
    {
        STEPWATCH_SCOPE("constructor");
    }
    ~Early()
    {
        STEPWATCH_SCOPE("destructor");
    }
} early;

int main()
{
    int evaluated = 0;

    for (int i = 0; i < 3; i++) {
        try {
            STEPWATCH_SCOPE((std::string("made") + " up").c_str());
            STEPWATCH_SCOPE_SAMPLED(std::pair<const char *, int>("hot", evaluated++).first);
            throw std::runtime_error("unwinds");
        } catch (const std::exception &) {
            stepwatch_step("caught");
            stepwatch_work(evaluated++, "items");
            stepwatch_end(nullptr);
        }
    }
    return evaluated == 6 ? 0 : 1;
}
