/* What dense_shared.c needs of generic.c or windows.c. */
#ifndef STW_OS_DENSE_SHARED_H
#define STW_OS_DENSE_SHARED_H

#include "os/shared.h"

/* Maps a further part of a file, after reserving its space. Offset 0 creates the file, which must
 * not exist. No descriptor stays open. */
void *stw_os_map_file(const char *path, size_t offset, size_t size);

#endif
