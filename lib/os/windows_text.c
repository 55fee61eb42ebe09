/* Text, command lines and the console on Windows. */
/* lint: --target=x86_64-w64-mingw32 */
#include "config.h"

#include "os/windows_api.h"

#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

#include "os/os.h"

/* A `size` of -1 takes the text with its NUL. */
static wchar_t *widen(const char *text, int size, int *length)
{
    *length = MultiByteToWideChar(CP_UTF8, 0, text, size, NULL, 0);

    wchar_t *wide = calloc((size_t)*length + 1, sizeof *wide);

    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, size, wide, *length);
    return wide;
}

wchar_t *stw_windows_wide(const char *text)
{
    int length;

    return text ? widen(text, -1, &length) : NULL;
}

char *stw_windows_utf8(const wchar_t *text)
{
    int size = text ? WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL) : 0;
    char *narrow = size > 0 ? malloc((size_t)size) : NULL;

    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

bool stw_windows_take_word(const char **line, struct stw_buffer *words)
{
    const char *at = *line + strspn(*line, " \t");
    bool quoted = false;

    if (!*at)
        return false;
    while (*at && (quoted || (*at != ' ' && *at != '\t'))) {
        size_t slashes = strspn(at, "\\");

        /* Backslashes are special only before a quote. */
        if (at[slashes] != '"') {
            size_t length = slashes ? slashes : 1;

            stw_put_bytes(words, at, length);
            at += length;
            continue;
        }
        stw_put_bytes(words, at, slashes / 2);
        at += slashes + 1;
        if (slashes % 2)
            stw_put_char(words, '"');
        else if (quoted && *at == '"')
            stw_put_char(words, *at++);
        else
            quoted = !quoted;
    }
    stw_put_char(words, '\0');
    *line = at + strspn(at, " \t");
    return true;
}

/* The console's code page and mode are shared with the timed program, and must stay as they are. */
static bool write_console(HANDLE console, DWORD mode, const char *data, size_t size)
{
    int length;
    wchar_t *wide = widen(data, (int)size, &length);
    bool done = wide != NULL;

    SetConsoleMode(console, mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    for (DWORD at = 0, written; done && at < (DWORD)length; at += written)
        done = WriteConsoleW(console, wide + at, (DWORD)length - at, &written, NULL) ||
               stw_windows_failed();
    SetConsoleMode(console, mode);
    free(wide);
    return done;
}

/* Past the stream's buffer, which would break one write into several. */
bool stw_os_write_quietly(FILE *stream, const char *data, size_t size)
{
    const size_t most = 1U << 30;
    int fd = _fileno(stream);
    HANDLE handle = stw_windows_handle(fd);
    DWORD mode;

    if (handle == INVALID_HANDLE_VALUE) {
        errno = EBADF;
        return false;
    }
    if (fflush(stream) != 0)
        return false;
    if (size && size < most && GetConsoleMode(handle, &mode))
        return write_console(handle, mode, data, size);
    while (size) {
        int written = _write(fd, data, (unsigned)(size < most ? size : most));

        /* The C library has no errno for a closed pipe. */
        if (written <= 0)
            return errno == EINVAL && stw_windows_failed();
        data += written;
        size -= (size_t)written;
    }
    return true;
}

/* A report from elsewhere may hold one. These have the same number on every POSIX system. */
const char *stw_os_signal_name(int64_t number)
{
    static const char *const names[] = {
        [1] = "SIGHUP",   [2] = "SIGINT",   [3] = "SIGQUIT",  [4] = "SIGILL",
        [5] = "SIGTRAP",  [6] = "SIGABRT",  [8] = "SIGFPE",   [9] = "SIGKILL",
        [11] = "SIGSEGV", [13] = "SIGPIPE", [14] = "SIGALRM", [15] = "SIGTERM"};

    return (uint64_t)number < STW_COUNT(names) ? names[number] : NULL;
}

unsigned stw_os_terminal_width(FILE *stream)
{
    CONSOLE_SCREEN_BUFFER_INFO console;

    if (!GetConsoleScreenBufferInfo(stw_windows_handle(_fileno(stream)), &console))
        return 0;
    return (unsigned)(console.srWindow.Right - console.srWindow.Left + 1);
}

/* Windows has no wcwidth(). This knows the large blocks of wide characters. */
unsigned stw_os_char_width(uint32_t code_point)
{
    static const uint32_t wide[][2] = {
        {0x1100, 0x115f},   {0x2e80, 0x303e},   {0x3041, 0xa4cf},   {0xac00, 0xd7a3},
        {0xf900, 0xfaff},   {0xfe30, 0xfe6f},   {0xff01, 0xff60},   {0xffe0, 0xffe6},
        {0x1f300, 0x1f64f}, {0x1f680, 0x1f6ff}, {0x1f900, 0x1faff}, {0x20000, 0x3fffd},
    };
    wchar_t unit = (wchar_t)code_point;
    WORD type;

    /* Accented letters count as non-spacing too, but are letters as well. */
    if (unit == code_point && GetStringTypeW(CT_CTYPE3, &unit, 1, &type) &&
        (type & (C3_NONSPACING | C3_ALPHA | C3_SYMBOL)) == C3_NONSPACING)
        return 0;
    for (size_t i = 0; i < STW_COUNT(wide); i++)
        if (code_point >= wide[i][0] && code_point <= wide[i][1])
            return 2;
    return 1;
}
