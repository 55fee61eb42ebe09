#include "config.h"

#include <math.h>

#include "model/stats.h"
#include "suite.h"

START_TEST(quantiles_interpolate)
{
    double values[] = {4, 1, 3, 2};

    stw_sort(values, 4);
    ck_assert_double_eq(stw_median(values, 4), 2.5);
    ck_assert_double_eq(stw_median(values, 3), 2);
    ck_assert_double_eq(stw_quantile(values, 4, 1), 4);
    ck_assert_double_eq(stw_quantile(values, 4, 0.25), 1.75);
    ck_assert_double_eq(stw_mean(values, 4), 2.5);
    ck_assert_double_nan(stw_median(NULL, 0));
}
END_TEST

static size_t rank_by_logarithms(size_t count, double alpha)
{
    double n = (double)count;
    size_t rank = 0;

    while (2 * rank < count &&
           n * log(2) + lgamma((double)rank + 1) + lgamma(n - (double)rank + 1) - lgamma(n + 2) >=
               -log(alpha))
        rank++;
    return rank;
}

START_TEST(the_sign_rank_follows_the_martingale)
{
    static const size_t known[][2] = {{0, 0},   {10, 0},   {11, 1},    {20, 3},
                                      {50, 13}, {100, 32}, {1000, 438}};

    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++)
        ck_assert_uint_eq(stw_sign_rank(known[i][0], 0.01), known[i][1]);
    for (size_t count = 1; count < 300000; count += 1 + count / 8) {
        ck_assert_uint_eq(stw_sign_rank(count, 0.01), rank_by_logarithms(count, 0.01));
        ck_assert_uint_eq(stw_sign_rank(count, 1e-7), rank_by_logarithms(count, 1e-7));
    }
    ck_assert_uint_eq(stw_sign_fewest(0.01), 11);
}
END_TEST

START_TEST(the_sign_interval_takes_its_ranks_from_both_ends)
{
    double values[20];

    for (size_t i = 0; i < 20; i++)
        values[i] = (double)(i * 7 % 20 + 1);

    struct stw_estimate median = stw_sign_interval(values, 20, 0.01);

    ck_assert_double_eq(median.value, 10.5);
    ck_assert_double_eq(median.low, 3);
    ck_assert_double_eq(median.high, 18);
    ck_assert_double_nan(stw_sign_interval(values, 10, 0.01).low);
}
END_TEST

/* Mann and Whitney's two-sided 1% bound for ten and ten is U = 16. */
START_TEST(the_unpaired_interval_is_mann_and_whitneys)
{
    double a[10], b[10], ratios[100];

    for (size_t i = 0; i < 10; i++) {
        a[i] = 100 + (double)(i * i);
        b[i] = 150 + 7.3 * (double)i;
    }
    for (size_t i = 0; i < 10; i++)
        for (size_t j = 0; j < 10; j++)
            ratios[10 * i + j] = b[j] / a[i];
    stw_sort(ratios, 100);

    struct stw_estimate ratio = stw_unpaired_interval(a, 10, b, 10, 0.01);

    ck_assert_double_eq(ratio.value, stw_median(b, 10) / stw_median(a, 10));
    ck_assert_double_eq(ratio.low, ratios[16]);
    ck_assert_double_eq(ratio.high, ratios[83]);
    ck_assert_double_eq(stw_unpaired_interval(a, 5, b, 5, 0.01).low, b[0] / a[4]);
    ck_assert_double_nan(stw_unpaired_interval(a, 4, b, 4, 0.01).low);
    ck_assert_double_nan(stw_unpaired_interval(a, 0, b, 4, 0.01).value);
}
END_TEST

START_TEST(many_drifting_runs_do_not_narrow_an_unpaired_interval)
{
    static double a[5000], b[5000];

    for (size_t i = 0; i < 5000; i++) {
        a[i] = 100 + 10 * sin((double)i / 700);
        b[i] = 100 + 10 * sin((double)(i + 2000) / 700);
    }

    struct stw_estimate ratio = stw_unpaired_interval(a, 5000, b, 5000, 0.01);

    ck_assert_double_lt(ratio.low, 1);
    ck_assert_double_gt(ratio.high, 1);
}
END_TEST

START_TEST(zeros_have_a_ratio)
{
    ck_assert_double_eq(stw_ratio(0, 0), 1);
    ck_assert_double_eq(stw_ratio(0, 2), 0);
    ck_assert_double_infinite(stw_ratio(2, 0));
    ck_assert_double_infinite(stw_median((double[]){INFINITY, INFINITY}, 2));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, quantiles_interpolate);
    tcase_add_test(tests, the_sign_rank_follows_the_martingale);
    tcase_add_test(tests, the_sign_interval_takes_its_ranks_from_both_ends);
    tcase_add_test(tests, the_unpaired_interval_is_mann_and_whitneys);
    tcase_add_test(tests, many_drifting_runs_do_not_narrow_an_unpaired_interval);
    tcase_add_test(tests, zeros_have_a_ratio);
}
