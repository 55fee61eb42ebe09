/* With no fork, a test program gives each case a process by starting itself once for each. The
 * linker sends the calls of main() and of tcase_add_test() here. */
/* lint: --target=x86_64-w64-mingw32 */
#include "config.h"

#include <process.h>
#include <stdio.h>
#include <stdlib.h>

#include "suite.h"
#include "suite_windows.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __real_main(void);
int __wrap_main(int argc, char **argv);
void __real__tcase_add_test(TCase *tests, const TTest *test, int signal, int status, int first,
                            int end);
void __wrap__tcase_add_test(TCase *tests, const TTest *test, int signal, int status, int first,
                            int end);

static long cases;
static long chosen = -1;

void __wrap__tcase_add_test(TCase *tests, const TTest *test, int signal, int status, int first,
                            int end)
{
    for (int i = first; i < end; i++)
        if (cases++ == chosen)
            __real__tcase_add_test(tests, test, signal, status, i, i + 1);
}

int __wrap_main(int argc, char **argv)
{
    if (argc > 1) {
        chosen = strtol(argv[1], NULL, 10);
        return __real_main();
    }

    long passed = 0;

    add_tests(tcase_create("counted"));
    for (long i = 0; i < cases; i++) {
        char number[16];

        snprintf(number, sizeof number, "%ld", i);
        passed += _spawnl(_P_WAIT, _pgmptr, "suite", number, NULL) == 0;
    }
    printf("%ld of %ld cases passed\n", passed, cases);
    return cases && passed == cases ? EXIT_SUCCESS : EXIT_FAILURE;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int setenv(const char *name, const char *value, int overwrite)
{
    return overwrite || !getenv(name) ? _putenv_s(name, value) : 0;
}
