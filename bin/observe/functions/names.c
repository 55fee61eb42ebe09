#include "config.h"

#include <ctype.h>
#include <string.h>

#include "observe/functions/names.h"

void put_plain_symbol(struct stw_buffer *out, const char *symbol)
{
    static const char *const endings[] = {".cold",      ".part.", ".isra.",     ".constprop.",
                                          ".lto_priv.", ".llvm.", ".localalias"};
    const char *end = symbol + strcspn(symbol, "@");

    for (const char *dot = strchr(symbol, '.'); dot && dot < end; dot = strchr(dot + 1, '.')) {
        for (size_t i = 0; i < STW_COUNT(endings); i++) {
            size_t length = strlen(endings[i]);

            if (strncmp(dot, endings[i], length) == 0 && !isalpha((unsigned char)dot[length]))
                end = dot;
        }
    }
    stw_put_bytes(out, symbol, (size_t)(end - symbol));
}

/* The place after the bracket that closes the one at `text`. Within round brackets, `<` and `>`
 * may be operators. */
static const char *skip_group(const char *text)
{
    int depth = 0, angles = 0;

    do {
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
        if (!depth)
            angles += (*text == '<') - (*text == '>');
        text++;
    } while (*text && (depth > 0 || angles > 0));
    return text;
}

/* The length of a name such as "operator<<", "operator()" or "operator new", or 0. */
static size_t operator_length(const char *text)
{
    static const char word[] = "operator";
    const char *sign = text + strlen(word);

    if (strncmp(text, word, strlen(word)) != 0 || isalnum((unsigned char)*sign) || *sign == '_')
        return 0;
    if (*sign == ' ')
        return strcspn(text, "(<");
    if (strncmp(sign, "()", 2) == 0 || strncmp(sign, "[]", 2) == 0)
        return strlen(word) + 2;

    size_t length = strspn(sign, "+-*/%^&|~!=<>,");

    /* Template arguments follow at once, unless the sign ends with `<`. */
    if (length > 1 && sign[length - 1] == '<' && sign[length - 2] != '<')
        length--;
    return strlen(word) + length;
}

/* Rust ends a name with "::h" and a hash of 16 digits. */
static bool is_rust_hash(const char *text)
{
    return strncmp(text, "::h", 3) == 0 && strspn(text + 3, "0123456789abcdef") == 16 && !text[19];
}

void put_short_name(struct stw_buffer *out, const char *declaration, enum name_detail detail)
{
    static const char anonymous[] = "(anonymous namespace)::";
    bool parameters = detail == NAME_WITH_PARAMETERS || detail == NAME_WITH_BOTH;
    size_t start = out->size;

    for (const char *at = declaration, *end; *at; at = end) {
        bool begins_word = at == declaration || at[-1] == ':' || at[-1] == ' ';
        size_t operator_size = begins_word ? operator_length(at) : 0;
        bool is_kept = true;

        end = strchr("<([{", *at) ? skip_group(at) : at + 1;
        if (operator_size) {
            end = at + operator_size;
        } else if (strncmp(at, anonymous, strlen(anonymous)) == 0) {
            end = at + strlen(anonymous);
            is_kept = false;
        } else if (*at == '(' && !(at - declaration >= 9 && !strncmp(at - 9, "decltype ", 9))) {
            /* Qualifiers such as " const &" belong to the parameters. */
            end += strspn(end, " &constvlaie");
            is_kept = parameters;
        } else if (*at == '<') {
            is_kept = detail >= NAME_WITH_TEMPLATES;
        } else if (*at == '[' || is_rust_hash(at)) {
            end = *at == '[' ? end : at + strlen(at);
            is_kept = detail == NAME_WITH_BOTH;
        } else if (*at == ' ') {
            /* What stood before it was the return type. */
            if (at[1] != '<')
                stw_buffer_truncate(out, start);
            is_kept = at[1] == '<' && detail >= NAME_WITH_TEMPLATES;
        } else if (strncmp(at, "{lambda(", 8) == 0 && detail != NAME_WITH_BOTH) {
            stw_put(out, "{lambda");
            at = skip_group(at + 7);
        }
        if (is_kept && end > at)
            stw_put_bytes(out, at, (size_t)(end - at));
    }
    if (out->size == start)
        stw_put(out, declaration);
}
