/* Splitting a command as Windows does, where a backslash is part of a path. */
/* lint: --target=x86_64-w64-mingw32 */
#include "config.h"

#include "os/windows_api.h"

#include <string.h>

#include "bench/words.h"
#include "util/cli.h"

/* What cmd.exe does itself. */
static bool is_built_in(const char *word)
{
    static const char *const names[] = {
        "assoc", "break", "call",  "cd",     "chdir",  "cls",      "color", "copy",     "date",
        "del",   "dir",   "echo",  "erase",  "exit",   "endlocal", "for",   "ftype",    "goto",
        "if",    "md",    "mkdir", "mklink", "move",   "path",     "pause", "popd",     "prompt",
        "pushd", "rd",    "rem",   "ren",    "rename", "rmdir",    "set",   "setlocal", "shift",
        "start", "time",  "title", "type",   "ver",    "verify",   "vol"};
    size_t length = strcspn(word, "/");

    for (size_t i = 0; i < STW_COUNT(names); i++)
        if (strlen(names[i]) == length && _strnicmp(word, names[i], length) == 0)
            return true;
    return *word == '@';
}

struct words words_split(const char *line)
{
    struct words words = {0};
    struct stw_buffer word = {0};

    for (const char *at = line; stw_windows_take_word(&at, &word); stw_buffer_truncate(&word, 0)) {
        need(!word.failed);
        words_add(&words, word.data);
    }
    stw_buffer_clear(&word);

    bool quoted = false;

    for (const char *at = line; *at; at++) {
        quoted ^= *at == '"';
        words.needs_shell |= *at == '%' || (!quoted && strchr("|&<>()^\n", *at));
        if (!quoted && !words.stray && strchr("<>|", *at))
            words.stray = *at;
    }
    words.needs_shell |= !words.count || is_built_in(words.list[0]);
    return words;
}
