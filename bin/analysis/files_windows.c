/* lint: --target=x86_64-w64-mingw32 */
#include "config.h"

#include "os/windows_api.h"

#include <string.h>

#include "analysis/files.h"

uint64_t file_size(FILE *stream)
{
    HANDLE file = stw_windows_handle(_fileno(stream));
    LARGE_INTEGER size;

    return GetFileType(file) == FILE_TYPE_DISK && GetFileSizeEx(file, &size)
               ? (uint64_t)size.QuadPart
               : 0;
}

bool file_is_at(FILE *stream, const char *path)
{
    HANDLE file = stw_windows_handle(_fileno(stream));

    return strcmp(path, "-") == 0 ? stw_windows_same_file(file, GetStdHandle(STD_OUTPUT_HANDLE))
                                  : stw_windows_is_at(file, path);
}
