/* The least that an instrumented program does. */
#include <stepwatch.h>

int main(void)
{
    STEPWATCH_SCOPE("work");
    return 0;
}
