#include "config.h"

#include <ctype.h>
#include <unistd.h>

#include "bench/setups.h"

static const char *setup_of(const struct contender *contender)
{
    return contender->hooks[HOOK_SETUP].line;
}

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-' || c == '.';
}

static bool names_file(const char *line, const char *path)
{
    for (const char *at = line; (at = strstr(at, path)); at++)
        if ((at == line || !is_name_part(at[-1])) && !is_name_part(at[strlen(path)]))
            return true;
    return false;
}

/* With a NULL path, whether there is any set-up other than this one. */
static bool is_in_other_setup(const struct plan *plan, const char *setup, const char *path)
{
    for (size_t i = 0; i < plan->count; i++) {
        const char *other = setup_of(&plan->contenders[i]);

        if (strcmp(other, setup) != 0 && (!path || names_file(other, path)))
            return true;
    }
    return false;
}

/* Each word of the command is tried as a path, and then each directory that leads to it. */
static bool has_own_file(const struct plan *plan, const struct contender *contender)
{
    const char *setup = setup_of(contender);
    struct words words = words_split(contender->command.line);
    bool found = false;

    for (size_t i = 0; i < words.count && !found; i++) {
        char *path = words.list[i] + strspn(words.list[i], "<");

        path += strncmp(path, "./", 2) == 0 ? 2 : 0;
        for (char *end = path + strlen(path); end && end > path && !found;
             end = strrchr(path, '/')) {
            *end = '\0';
            found = names_file(setup, path) && access(path, F_OK) == 0 &&
                    !is_in_other_setup(plan, setup, path);
        }
    }
    words_clear(&words);
    return found;
}

const struct contender *find_overwritten_setup(const struct plan *plan)
{
    const struct contender *first = plan->contenders;

    if (!setup_of(first) || !is_in_other_setup(plan, setup_of(first), NULL))
        return NULL;
    for (const struct contender *each = first; each < first + plan->count; each++)
        if (!has_own_file(plan, each))
            return each;
    return NULL;
}
