/* Figures and users' text, as people and JSON readers get them. */
#include "config.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "render/json.h"
#include "render/text.h"
#include "render/units.h"
#include "render/width.h"
#include "suite.h"

static struct stw_buffer out;

static const char *taken(void)
{
    static char text[256];

    snprintf(text, sizeof text, "%s", stw_buffer_text(&out));
    stw_buffer_clear(&out);
    return text;
}

START_TEST(times_have_three_digits_and_a_fitting_unit)
{
    static const struct {
        double ns;
        const char *text;
    } cases[] = {
        {0, "0 ns"},
        {2.345, "2.35 ns"},
        {999, "999 ns"},
        {999.6, "1.00 µs"},
        {9996, "10.0 µs"},
        {93.2e6, "93.2 ms"},
        {2.41e9, "2.41 s"},
        {-1500, "-1.50 µs"},
        {999.4e9, "999 s"},
        {1205e9, "20 min 05 s"},
        {3599.7e9, "1 h 00 min"},
        {3.1536e16, "8760 h 00 min"},
    };

    for (size_t i = 0; i < STW_COUNT(cases); i++) {
        struct stw_figure figure = stw_show_time(cases[i].ns);

        ck_assert_str_eq(figure.text, cases[i].text);
    }
}
END_TEST

START_TEST(sizes_counts_and_rates)
{
    stw_putf(&out, "%s|%s|%s|", stw_show_bytes(512).text, stw_show_bytes(412 << 20).text,
             stw_show_count(1234567).text);
    stw_put_rate(&out, 1.29e9, "B");
    stw_put_char(&out, '|');
    stw_put_rate(&out, 45e6, "rows");
    stw_put_char(&out, '|');
    stw_put_rate(&out, 0.00123, "jobs");
    ck_assert_pstr_eq(taken(), "512 B|412 MiB|1,234,567|1.29 GB/s|45.0 M rows/s|0.00123 jobs/s");
    stw_put_rate(&out, 1720.4, "Mpx");
    ck_assert_pstr_eq(taken(), "1720 Mpx/s");
}
END_TEST

START_TEST(no_control_reaches_a_terminal)
{
    stw_put_visible(&out, "a\033[2J\n\t\x7f\xc2\x9b|\xff|\xed\xa0\x80|\xc0\xaf|é日\xe6");
    ck_assert_pstr_eq(taken(),
                      "a\\x1B[2J\\n\\t\\x7F\\xC2\\x9B|\\xFF|\\xED\\xA0\\x80|\\xC0\\xAF|é日\\xE6");
}
END_TEST

START_TEST(any_bytes_come_back_from_json)
{
    static const char *const pieces[] = {
        "\xef\xbf\xbd", "\xef", "\xbf", "\xff", "F", "8", "é", "x"};

    for (unsigned choice = 0; choice < 8 * 8 * 8 * 8 * 8; choice++) {
        for (unsigned rest = choice, i = 0; i < 5; i++, rest /= 8)
            stw_put(&out, pieces[rest % 8]);

        char *name = strdup(taken());
        uint32_t c;

        stw_json_string(&out, name);
        for (const char *at = out.data; *at; at += stw_utf8_decode(at, &c))
            if (!stw_utf8_decode(at, &c))
                ck_abort_msg("not UTF-8");
        stw_buffer_truncate(&out, out.size - 1);
        stw_json_restore(out.data + 1);
        if (strcmp(taken() + 1, name) != 0)
            ck_abort_msg("case %u came back changed", choice);
        free(name);
    }
    stw_json_string(&out, "\"\\\n\033\x7f");
    ck_assert_pstr_eq(taken(), "\"\\\"\\\\\\n\\u001b\\u007f\"");
}
END_TEST

START_TEST(columns_line_up_and_empty_ones_vanish)
{
    static const char *const names[] = {"日本語", "é"};
    struct stw_document document = {&stw_text_layout, &out, .style = &(struct stw_style){0}};

    while (stw_table_pass(&document, STW_PLAIN_TABLE)) {
        for (size_t i = 0; i < STW_COUNT(names); i++) {
            STW_ADD_CELLS(&document, {"name", NULL, STW_NAME, .words = names[i]},
                          {"none", NULL, STW_TIME, .value = -1},
                          {NULL, "for_programs", STW_NUMBER, .value = 5},
                          {"n", NULL, STW_NUMBER, .value = i ? 22 : 1});
            stw_end_row(&document);
        }
    }
    ck_assert_pstr_eq(taken(), "\n  name      n\n  日本語    1\n  é        22\n");
}
END_TEST

START_TEST(a_long_name_keeps_both_ends)
{
    struct stw_document document = {&stw_text_layout, &out,
                                    .style = &(struct stw_style){.width = 40}};
    struct stw_buffer name = {0};

    stw_put(&name, "<");
    for (int i = 0; i < 100 + _i; i++)
        stw_put(&name, i < 100 ? "語" : "x");
    stw_put(&name, ">");
    while (stw_table_pass(&document, STW_LIST)) {
        STW_ADD_CELLS(&document, {"name", NULL, STW_NAME, .words = name.data});
        stw_end_row(&document);
    }
    stw_buffer_clear(&name);
    ck_assert_uint_le(stw_text_width(out.data + 1), 41);
    ck_assert(strstr(out.data, "<語") && strstr(out.data, "…") && strstr(out.data, ">\n"));
    taken();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, times_have_three_digits_and_a_fitting_unit);
    tcase_add_test(tests, sizes_counts_and_rates);
    tcase_add_test(tests, no_control_reaches_a_terminal);
    tcase_add_test(tests, any_bytes_come_back_from_json);

    /* Under emulation, the build machine's locale files may have the wrong byte order. */
    if (setlocale(LC_CTYPE, "C.UTF-8") && setlocale(LC_CTYPE, "C"))
        tcase_add_test(tests, columns_line_up_and_empty_ones_vanish);
    tcase_add_loop_test(tests, a_long_name_keeps_both_ends, 0, 2);
}
