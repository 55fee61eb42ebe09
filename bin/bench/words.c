#include "config.h"

#include "base/list.h"
#include "bench/words.h"
#include "util/cli.h"

void words_add(struct words *words, const char *word)
{
    char **list = realloc(words->list, (words->count + 2) * sizeof *list);

    need(list);
    words->list = list;
    list[words->count] = strdup(word);
    need(list[words->count]);
    list[++words->count] = NULL;
}

void words_clear(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->list[i]);
    free(words->list);
    *words = (struct words){0};
}
