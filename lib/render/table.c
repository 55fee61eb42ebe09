#include "config.h"

#include <string.h>

#include "os/os.h"
#include "render/table.h"

/* In the buffer each cell is a NUL, a letter for its alignment, a digit for its ink, and its text.
 */
enum {
    LEFT = 'l',
    RIGHT = 'r',
    ROW_END = 'n',
    PREFIX = 3,
    GAP = 3,
    INDENT = 2,
    NARROWEST_NAME = 32,
    WIDEST_NAME = 72,
};

struct cell {
    char align;
    enum stw_ink ink;
    const char *text;
};

struct stw_style stw_style_for(FILE *stream)
{
    const char *no_colour = stw_os_getenv("NO_COLOR");
    const char *terminal = stw_os_getenv("TERM");
    struct stw_style style = {.width = stw_os_terminal_width(stream)};

    style.colour =
        style.width && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
    return style;
}

void stw_put_inked(struct stw_buffer *out, const struct stw_style *style, enum stw_ink ink,
                   const char *text)
{
    static const int codes[] = {
        [STW_BOLD] = 1, [STW_DIM] = 2, [STW_RED] = 31, [STW_GREEN] = 32, [STW_YELLOW] = 33};

    if (style->colour && ink != STW_PLAIN && *text)
        stw_putf(out, "\033[%dm%s\033[0m", codes[ink], text);
    else
        stw_put(out, text);
}

static struct stw_buffer *begin_cell(struct stw_table *table, char align, enum stw_ink ink)
{
    stw_put_bytes(&table->cells, (char[PREFIX]){'\0', align, (char)('0' + ink)}, PREFIX);
    return &table->cells;
}

struct stw_buffer *stw_table_left(struct stw_table *table, enum stw_ink ink)
{
    return begin_cell(table, LEFT, ink);
}

struct stw_buffer *stw_table_right(struct stw_table *table, enum stw_ink ink)
{
    return begin_cell(table, RIGHT, ink);
}

void stw_table_end_row(struct stw_table *table)
{
    begin_cell(table, ROW_END, STW_PLAIN);
}

static bool next_cell(const struct stw_table *table, size_t *at, struct cell *cell)
{
    if (*at >= table->cells.size)
        return false;

    const char *start = table->cells.data + *at;

    *cell = (struct cell){start[1], (enum stw_ink)(start[2] - '0'), start + PREFIX};
    *at += PREFIX + strlen(cell->text);
    return true;
}

static void find_widths(const struct stw_table *table, const struct stw_style *style,
                        size_t widths[STW_TABLE_COLUMNS])
{
    bool used[STW_TABLE_COLUMNS] = {true};
    size_t figures = INDENT;
    bool aligned_right[STW_TABLE_COLUMNS] = {false};
    struct cell cell;

    for (size_t at = 0, row = 0, column = 0; next_cell(table, &at, &cell); column++) {
        if (cell.align == ROW_END) {
            row++;
            column = SIZE_MAX;
        } else if (column < STW_TABLE_COLUMNS) {
            size_t width = stw_text_width(cell.text);

            widths[column] = width > widths[column] ? width : widths[column];
            used[column] |= row && width;
            aligned_right[column] |= cell.align == RIGHT;
        }
    }
    for (size_t column = 1; column < STW_TABLE_COLUMNS; column++) {
        widths[column] = used[column] ? widths[column] : 0;
        figures += widths[column] && aligned_right[column] ? GAP + widths[column] : 0;
    }

    size_t most = WIDEST_NAME;

    if (style->width)
        most = style->width > figures + NARROWEST_NAME ? style->width - figures : NARROWEST_NAME;
    if (!style->all && widths[0] > most)
        widths[0] = most;
}

/* Keeps both ends of a long text, since names tend to differ at one of them. */
static const char *shorten(struct stw_buffer *room, const char *text, size_t columns)
{
    size_t tail = columns / 4;
    size_t head = stw_text_fit(text, columns - tail - 1);

    stw_buffer_truncate(room, 0);
    stw_put_bytes(room, text, head);
    stw_put(room, "…");
    stw_put(room, text + stw_text_fit(text, stw_text_width(text) - tail + 1));
    return stw_buffer_text(room);
}

void stw_table_write(struct stw_table *table, struct stw_buffer *out, const struct stw_style *style)
{
    size_t widths[STW_TABLE_COLUMNS] = {0};
    struct stw_buffer room = {0};
    size_t owed = INDENT; /* spaces to write if more text follows on the line */
    struct cell cell;

    out->failed |= table->cells.failed;
    find_widths(table, style, widths);
    for (size_t at = 0, column = 0; !out->failed && next_cell(table, &at, &cell); column++) {
        if (cell.align == ROW_END) {
            stw_buffer_drain(out);
            stw_put_char(out, '\n');
            owed = INDENT;
            column = SIZE_MAX;
        } else if (column < STW_TABLE_COLUMNS && widths[column]) {
            size_t width = stw_text_width(cell.text);

            if (width > widths[column]) {
                cell.text = shorten(&room, cell.text, widths[column]);
                width = stw_text_width(cell.text);
            }

            size_t spare = widths[column] - width;

            if (*cell.text) {
                stw_put_spaces(out, owed + (cell.align == RIGHT ? spare : 0));
                stw_put_inked(out, style, cell.ink, cell.text);
                owed = cell.align == RIGHT ? 0 : spare;
            } else {
                owed += spare;
            }
            owed += GAP;
        }
    }
    stw_buffer_clear(&room);
    stw_buffer_clear(&table->cells);
}
