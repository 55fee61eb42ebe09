#include "config.h"

#include <stdlib.h>

#include "clock/clock.h"
#include "suite.h"

void spin(uint64_t ns)
{
    for (uint64_t start = stw_system_clock_ns(); stw_system_clock_ns() - start < ns;)
        continue;
}

int main(void)
{
    Suite *suite = suite_create("stepwatch");
    TCase *tests = tcase_create("library");
    SRunner *runner = srunner_create(suite);

    add_tests(tests);
    tcase_set_timeout(tests, 120);
    suite_add_tcase(suite, tests);
    srunner_set_tap(runner, "-");
    srunner_run_all(runner, CK_SILENT);

    int failed = srunner_ntests_failed(runner);

    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
