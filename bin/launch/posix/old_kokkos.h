/* Before 3.7, Kokkos takes its tool from a variable that later versions warn of. Debian's is that
 * old, so the variable is set where a program is likely to use Debian's, and nowhere else. */
#ifndef STW_OLD_KOKKOS_H
#define STW_OLD_KOKKOS_H

#include <stdbool.h>

/* `command` ends with NULL, and is empty if it is not known. */
bool old_kokkos_expected(char *const *command);

#endif
