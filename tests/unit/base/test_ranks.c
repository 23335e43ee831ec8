#include "base/random.h"
#include "base/ranks.h"

#include "tests/unit/test.h"

#include <math.h>

enum { LARGEST = 150, MOST_MEANS = LARGEST * (LARGEST + 1) / 2, LARGEST_ENUMERATED = 16 };
/* A hundredth of the least change that is ever printed. */
static const double TOLERANCE = 1e-6;

struct sample {
    double values[LARGEST], means[MOST_MEANS]; /* both ascending */
    size_t count, mean_count;
};

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Values are whole numbers below `levels`, moved to lie about 0. Few levels give ties, very many give none. */
static const struct sample *draw(size_t count, uint64_t levels) {
    static struct sample sample;
    struct random random = {count * levels};
    sample.count = count;
    sample.mean_count = 0;
    for (size_t i = 0; i < count; i++) sample.values[i] = (double)random_below(&random, levels) - (double)levels / 3;
    qsort(sample.values, count, sizeof(double), ascending);
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j < count; j++)
            sample.means[sample.mean_count++] = (sample.values[i] + sample.values[j]) / 2;
    qsort(sample.means, sample.mean_count, sizeof(double), ascending);
    return &sample;
}

static void assert_near(double got, double expected) {
    if (!(fabs(got - expected) <= TOLERANCE)) fail_msg("got %.9f, expected %.9f", got, expected);
}

/* `critical` is the largest rank sum that is significant, or -1 if none is. */
static void assert_interval(const struct sample *sample, double risk, long critical) {
    double low = 0, high = 0;
    assert_int_equal(ranks_interval(&low, &high, sample->values, sample->count, risk), critical >= 0);
    if (critical < 0) return;
    assert_near(low, sample->means[critical]);
    assert_near(high, sample->means[sample->mean_count - 1 - (size_t)critical]);
}

TEST(the_estimate_is_the_median_of_all_pairs_means) {
    static const uint64_t levels[] = {1, 2, 5, 1000000};
    for (size_t count = 1; count <= 40; count++)
        for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
            const struct sample *sample = draw(count, levels[i]);
            double median = (sample->means[(sample->mean_count - 1) / 2] + sample->means[sample->mean_count / 2]) / 2;
            assert_near(ranks_estimate(sample->values, count), median);
        }
}

TEST(a_quarter_of_wild_values_does_not_carry_the_estimate_away) {
    double values[20];
    for (int i = 0; i < 20; i++) values[i] = i < 15 ? i * 0.001 : i * 100;
    assert_true(ranks_estimate(values, 20) <= values[14]);
}

/* The usual table of Wilcoxon's signed-rank test, two-sided. */
TEST(intervals_agree_with_the_table_of_critical_values) {
    static const struct {
        size_t count;
        long at_5_percent, at_1_percent;
    } rows[] = {{5, -1, -1},  {6, 0, -1},   {7, 2, -1},   {8, 3, 0},      {9, 5, 1},      {10, 8, 3},    {12, 13, 7},
                {15, 25, 15}, {20, 52, 37}, {25, 89, 68}, {30, 137, 109}, {40, 264, 220}, {50, 434, 373}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        assert_interval(draw(rows[i].count, 1000000), 0.05, rows[i].at_5_percent);
        assert_interval(draw(rows[i].count, 1000000), 0.01, rows[i].at_1_percent);
    }
}

static long critical_by_enumeration(size_t count, double risk) {
    double patterns[LARGEST_ENUMERATED * LARGEST_ENUMERATED] = {0}, total = 0;
    for (size_t signs = 0; signs < (size_t)1 << count; signs++) {
        size_t sum = 0;
        for (size_t rank = 1; rank <= count; rank++) sum += rank * (signs >> (rank - 1) & 1);
        patterns[sum]++;
    }
    long sum = 0;
    while ((total += patterns[sum]) <= ldexp(risk / 2, (int)count)) sum++;
    return sum - 1;
}

/* There are more of these than ranks.c remembers, and the second round asks for them again. */
TEST(intervals_agree_with_every_pattern_of_signs) {
    static const double risks[] = {0.5, 0.125, 0.05, 0.0078125, 0.001, 0.0001};
    for (int ties = 0; ties < 2; ties++)
        for (size_t count = 1; count <= LARGEST_ENUMERATED; count++)
            for (size_t i = 0; i < sizeof risks / sizeof *risks; i++)
                assert_interval(draw(count, ties ? 4 : 1000000), risks[i], critical_by_enumeration(count, risks[i]));
}

/* That the rank sum of so many random signs is below `cut`. */
static double chance_below(size_t count, size_t cut) {
    double chance[MOST_MEANS] = {1}, total = 0;
    for (size_t rank = 1; rank <= count; rank++)
        for (size_t sum = cut; sum-- > 0;) chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    for (size_t sum = 0; sum < cut; sum++) total += chance[sum];
    return total;
}

TEST(large_samples_keep_their_risk_and_waste_little_of_it) {
    static const size_t counts[] = {99, 100, 101, LARGEST};
    static const double risks[] = {1e-2, 1e-4, 1e-7};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        for (size_t j = 0; j < sizeof risks / sizeof *risks; j++) {
            const struct sample *sample = draw(counts[i], 100000000);
            double low = 0, high = 0;
            assert_true(ranks_interval(&low, &high, sample->values, sample->count, risks[j]));
            size_t cut = 0;
            while (sample->means[cut] <= low + TOLERANCE) cut++;
            double risk = 2 * chance_below(sample->count, cut);
            if (risk > risks[j] || risk < risks[j] / 5) fail_msg("%zu values: %g for %g", counts[i], risk, risks[j]);
        }
}

TEST(the_least_count_gives_an_interval_and_one_fewer_does_not) {
    static const double risks[] = {0.05, 0.01, 0.0078125, 0.0078, 1e-5, 1e-9};
    for (size_t i = 0; i < sizeof risks / sizeof *risks; i++) {
        double low = 0, high = 0;
        const struct sample *sample = draw(ranks_least_count(risks[i]), 1000000);
        assert_true(ranks_interval(&low, &high, sample->values, sample->count, risks[i]));
        assert_false(ranks_interval(&low, &high, sample->values, sample->count - 1, risks[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_estimate_is_the_median_of_all_pairs_means),
        cmocka_unit_test(a_quarter_of_wild_values_does_not_carry_the_estimate_away),
        cmocka_unit_test(intervals_agree_with_the_table_of_critical_values),
        cmocka_unit_test(intervals_agree_with_every_pattern_of_signs),
        cmocka_unit_test(large_samples_keep_their_risk_and_waste_little_of_it),
        cmocka_unit_test(the_least_count_gives_an_interval_and_one_fewer_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
