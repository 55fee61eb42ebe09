/* regexec() takes a fraction of a microsecond even to turn a line down, so lines first have to
 * hold one of the pieces of plain text without which the expression cannot match. */
#include "config.h"

#include <ctype.h>
#include <locale.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "ledger/layout.h"
#include "observe/journal.h"
#include "observe/pattern.h"
#include "util/cli.h"

enum {
    MOST_PIECES = 8,
    LONGEST_PIECE = 32,
    LONGEST_LINE = STW_MAX_NAME,
    MOST_REPEATS = 12,
    ESCAPE = 0x1b,
};

/* Every match holds one of these. With a count of 0, nothing is known. */
struct pieces {
    size_t count;
    char text[MOST_PIECES][LONGEST_PIECE + 1];
};

struct pattern {
    regex_t test; /* much quicker for having no groups */
    regex_t groups;
    struct pieces pieces;
};

static size_t shortest(const struct pieces *pieces)
{
    size_t least = pieces->count ? SIZE_MAX : 0;

    for (size_t i = 0; i < pieces->count; i++)
        least = strlen(pieces->text[i]) < least ? strlen(pieces->text[i]) : least;
    return least;
}

static void keep_better(struct pieces *best, const struct pieces *other)
{
    if (shortest(other) > shortest(best))
        *best = *other;
}

/* From the opening bracket to after the closing one. */
static const char *skip_set(const char *at)
{
    at += 1 + (at[1] == '^');
    for (at += *at == ']'; *at && *at != ']'; at++) {
        const char *end = *at == '[' && at[1] && strchr(":.=", at[1])
                              ? strstr(at + 2, (char[]){at[1], ']', '\0'})
                              : NULL;

        at = end ? end + 1 : at;
    }
    return at + (*at != '\0');
}

/* Returns whether the item before them may be absent. */
static bool skip_repeats(const char **at)
{
    bool optional = false;

    for (; **at && strchr("*+?{", **at); ++*at) {
        optional |= **at != '+' && !(**at == '{' && strtol(*at + 1, NULL, 10) > 0);
        if (**at == '{' && strchr(*at, '}'))
            *at = strchr(*at, '}');
    }
    return optional;
}

static struct pieces read_choice(const char **at, bool in_group);

/* Returns the item's character if it is a plain one, or else 0. */
static char read_item(const char **at, struct pieces *group)
{
    char c = **at;

    if (c == '[') {
        *at = skip_set(*at);
        return 0;
    }
    ++*at;
    if (c == '(') {
        *group = read_choice(at, true);
        *at += **at == ')';
        return 0;
    }
    if (c == '\\' && **at) {
        c = *(*at)++;
        if (c == 'd' || c == 'D')
            fail("--step-on takes a POSIX expression, which has no \\%c; write [%s0-9]", c,
                 c == 'D' ? "^" : "");
        return ispunct((unsigned char)c) && !strchr("<>`'", c) ? c : '\0';
    }
    return isascii(c) && !strchr(".^$*+?{", c) ? c : '\0';
}

static struct pieces read_sequence(const char **at, bool in_group)
{
    struct pieces best = {0};
    struct pieces run = {.count = 1};
    size_t length = 0;

    while (**at && **at != '|' && !(in_group && **at == ')')) {
        struct pieces group = {0};
        char c = read_item(at, &group);
        const char *after = *at;
        bool optional = skip_repeats(at);

        if (!optional)
            keep_better(&best, &group);
        if (c && !optional && length < LONGEST_PIECE) {
            run.text[0][length++] = c;
            run.text[0][length] = '\0';
            keep_better(&best, &run);
        }
        if (!c || *at != after)
            length = 0;
    }
    return best;
}

static struct pieces read_choice(const char **at, bool in_group)
{
    struct pieces all = {0};
    bool known = true;

    do {
        struct pieces one = read_sequence(at, in_group);

        known = known && one.count && all.count + one.count <= MOST_PIECES;
        for (size_t i = 0; known && i < one.count; i++)
            memcpy(all.text[all.count++], one.text[i], sizeof one.text[i]);
    } while (**at == '|' && ++*at);
    all.count = known ? all.count : 0;
    return all;
}

static void compile(regex_t *regex, const char *text, int flags)
{
    int error = regcomp(regex, text, REG_EXTENDED | flags);
    char cause[200];

    if (error) {
        regerror(error, regex, cause, sizeof cause);
        fail("--step-on cannot use '%s': %s", text, cause);
    }
}

/* Whether the expression keeps its meaning inside "^.*(...)", which is tried once for a line
 * instead of at every byte. Long counted repeats could then need too many states. */
static bool may_anchor(const char *at)
{
    long repeats = 0;
    long depth = 0;

    while (*at && depth >= 0) {
        if (*at == '\\' && isdigit((unsigned char)at[1]))
            return false;
        if (*at == '{' || *at == ',')
            repeats += labs(strtol(at + 1, NULL, 10) % 100000);
        depth += (*at == '(') - (*at == ')');
        at = *at == '[' ? skip_set(at) : at + 1 + (*at == '\\' && at[1]);
    }
    return depth == 0 && repeats <= MOST_REPEATS;
}

struct pattern *pattern_new(const char *text)
{
    struct pattern *pattern = malloc(sizeof *pattern);
    struct stw_buffer test = {0};
    bool is_ascii = true;

    need(pattern);
    for (const char *at = text; *at; at++)
        is_ascii = is_ascii && isascii(*at);
    /* Bytes are quicker, but would pull a character of the expression apart. */
    if (!is_ascii)
        setlocale(LC_CTYPE, "C.UTF-8");
    compile(&pattern->groups, text, 0);
    stw_putf(&test, is_ascii && *text != '^' && may_anchor(text) ? "^.*(%s)" : "%s", text);
    need(!test.failed);
    compile(&pattern->test, stw_buffer_text(&test), REG_NOSUB);
    stw_buffer_clear(&test);
    pattern->pieces = read_choice(&text, false);
    return pattern;
}

void pattern_free(struct pattern *pattern)
{
    if (pattern) {
        regfree(&pattern->test);
        regfree(&pattern->groups);
    }
    free(pattern);
}

static bool may_match(const struct pieces *pieces, const char *bytes, size_t size)
{
    for (size_t i = 0; i < pieces->count; i++) {
        const char *piece = pieces->text[i];
        const char *first = memchr(bytes, *piece, size);

        if (first && memmem(first, size - (size_t)(first - bytes), piece, strlen(piece)))
            return true;
    }
    return !pieces->count;
}

/* Copies the line as a person sees it: without its colours, or a return at its end. */
static size_t clean(char *text, const char *bytes, size_t size)
{
    size_t length = 0;

    if (!memchr(bytes, ESCAPE, size) && !memchr(bytes, '\0', size)) {
        memcpy(text, bytes, length = size);
        size = 0;
    }
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == ESCAPE && i + 1 < size && (bytes[i + 1] == '[' || bytes[i + 1] == '(')) {
            for (i += 2; i < size && bytes[i] >= ' ' && bytes[i] < '@';)
                i++;
        } else if (bytes[i]) {
            text[length++] = bytes[i];
        }
    }
    while (length && text[length - 1] == '\r')
        length--;
    text[length] = '\0';
    return length;
}

static void match_line(struct matcher *matcher, const char *bytes, size_t size, uint64_t at_ns)
{
    const struct pattern *pattern = matcher->pattern;
    char text[LONGEST_LINE + 1];
    size_t length = clean(text, bytes, size < LONGEST_LINE ? size : LONGEST_LINE);
    regmatch_t found[10];
    const char *name = text;

    if (!may_match(&pattern->pieces, text, length) ||
        regexec(&pattern->test, text, 0, NULL, 0) != 0)
        return;
    if (pattern->groups.re_nsub &&
        regexec(&pattern->groups, text, STW_COUNT(found), found, 0) == 0) {
        for (size_t i = 1; i < STW_COUNT(found); i++) {
            if (found[i].rm_eo > found[i].rm_so) {
                text[found[i].rm_eo] = '\0';
                name = text + found[i].rm_so;
                break;
            }
        }
    }
    journal_put(&matcher->calls, (struct call){.kind = CALL_STEP, .at_ns = at_ns}, name);
}

static void keep_start(struct matcher *matcher, const char *bytes, size_t size)
{
    size_t room = LONGEST_LINE - matcher->line.size;

    stw_put_bytes(&matcher->line, bytes, size < room ? size : room);
}

/* Whole lines, each with its end. Halving finds the few that are worth a closer look. */
static void match_lines(struct matcher *matcher, const char *bytes, size_t size, uint64_t now_ns)
{
    enum {
        FEW_LINES = 512 /* bytes */
    };

    if (!may_match(&matcher->pattern->pieces, bytes, size) && !memchr(bytes, ESCAPE, size))
        return;

    const char *middle = size > FEW_LINES ? memchr(bytes + size / 2, '\n', size / 2 - 1) : NULL;

    if (middle++) {
        match_lines(matcher, bytes, (size_t)(middle - bytes), now_ns);
        match_lines(matcher, middle, size - (size_t)(middle - bytes), now_ns);
        return;
    }
    for (const char *end, *stop = bytes + size; (end = memchr(bytes, '\n', (size_t)(stop - bytes)));
         bytes = end + 1)
        match_line(matcher, bytes, (size_t)(end - bytes), now_ns);
}

void matcher_feed(struct matcher *matcher, const char *bytes, size_t size, uint64_t now_ns)
{
    const char *first = memchr(bytes, '\n', size);
    const char *stop = bytes + size;

    if (first) {
        const char *rest = stop;

        if (matcher->line.size) {
            keep_start(matcher, bytes, (size_t)(first - bytes));
            match_line(matcher, matcher->line.data, matcher->line.size, matcher->line_ns);
            stw_buffer_truncate(&matcher->line, 0);
            bytes = first + 1;
        }
        while (rest[-1] != '\n')
            rest--;
        match_lines(matcher, bytes, (size_t)(rest - bytes), now_ns);
        bytes = rest;
    }
    if (!matcher->line.size)
        matcher->line_ns = now_ns;
    keep_start(matcher, bytes, (size_t)(stop - bytes));
}
