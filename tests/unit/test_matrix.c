#include "support/matrices.h"

#include "base/interrupt.h"
#include "matrix/convert.h"
#include "matrix/format.h"
#include "matrix/generate.h"
#include "matrix/slice.h"

#include <math.h>

static Error error;

static void a_share_is_copied_only_when_written(void **state) {
    (void)state;
    Matrix *original = matrix_of(TYPE_INT, "1 2 3"), *copy = matrix_share(original);
    uint64_t stamp = matrix_stamp(original);
    assert_ptr_equal(matrix_data(original), matrix_data(copy));
    assert_true(matrix_own(copy, &error));
    matrix_set(copy, 1, scalar_long(9));
    assert_int_equal(matrix_stamp(original), stamp);
    assert_int_not_equal(matrix_stamp(copy), stamp);

    const void *data = matrix_data(original);
    assert_true(matrix_own(original, &error));
    assert_ptr_equal(matrix_data(original), data);
    assert_int_not_equal(matrix_stamp(original), stamp);
    assert_outcome(matrix_share(copy), &error, "int 1 9 3");
    matrix_replace(copy, original);
    matrix_free(original);
    assert_outcome(copy, &error, "int 1 2 3");
}

static void impossible_sizes_are_refused(void **state) {
    (void)state;
    assert_outcome(matrix_new(TYPE_FLOAT, 0, 3, &error), &error, "at least one row");
    assert_outcome(matrix_new(TYPE_FLOAT, 1000000, 1000000, &error), &error,
                   "a 1000000×1000000 float matrix needs 3.64 TB, and the limit is 64 GB");
    assert_outcome(matrix_new(TYPE_CHAR, 1ULL << 32, 1ULL << 32, &error), &error, "the limit");
    Matrix *six = matrix_of(TYPE_INT, "1 2 3 4 5 6");
    assert_outcome(matrix_reshape(six, 3, 2, &error), &error, "int 1 2; 3 4; 5 6");
    assert_outcome(matrix_reshape(six, (1ULL << 63) + 3, 2, &error), &error, "cannot be reshaped");
    matrix_free(six);
}

static void indices_pass_two_to_the_31(void **state) {
    (void)state;
    Matrix *large = matrix_new(TYPE_UCHAR, 3, 1 << 30, &error);
    error_clear(&error);
    if (!large) skip();
    Slice corner = {.row = 2, .col = (1 << 30) - 2, .rows = 1, .cols = 2};
    matrix_set(large, (3ULL << 30) - 1, scalar_long(7));
    assert_outcome(slice_get(large, corner, &error), &error, "uchar 0 7");
    matrix_free(large);
}

static void unwritten_cells_are_tracked_until_all_are_written(void **state) {
    (void)state;
    Matrix *matrix = matrix_new_empty(TYPE_SHORT, 2, 2, &error), *before = matrix_share(matrix);
    assert_true(
        slice_fill(matrix, (Slice){.row = 1, .rows = 1, .cols = 2}, scalar_long(5), &error));
    assert_outcome(before, &error, "short _ _; _ _");
    assert_outcome(convert_matrix(matrix, TYPE_DOUBLE, CONVERT_EXACT, &error), &error,
                   "double _ _; 5 5");
    assert_outcome(slice_get(matrix, (Slice){.col = 1, .rows = 2, .cols = 1}, &error), &error,
                   "short _; 5");
    assert_false(matrix_require_written(matrix, &error));
    assert_outcome(NULL, &error, "element [0, 0] was never written");

    matrix_set(matrix, 0, scalar_long(1));
    matrix_known(matrix)[2] = 0xFF; /* half of a cell */
    matrix_settle(matrix);
    assert_false(matrix_is_written(matrix, 1));
    matrix_set(matrix, 1, scalar_long(2));
    matrix_settle(matrix);
    assert_null(matrix_known(matrix));

    Matrix *hole = matrix_new_empty(TYPE_INT, 1, 1, &error);
    assert_true(slice_set(matrix, (Slice){.col = 1, .rows = 1, .cols = 1}, hole, &error));
    matrix_free(hole);
    assert_outcome(matrix, &error, "short 1 _; 5 5");
}

static void slices_are_read_and_assigned(void **state) {
    (void)state;
    Matrix *matrix = matrix_of(TYPE_INT, "1 2 3; 4 5 6"), *pair = matrix_of(TYPE_FLOAT, "8 9");
    Slice across = {.col = 2, .rows = 1, .cols = 2, .flat = true};
    assert_outcome(slice_get(matrix, across, &error), &error, "int 3 4");
    across.flat = false;
    assert_outcome(slice_get(matrix, across, &error), &error, "outside a 2×3 matrix");
    assert_true(slice_set(matrix, (Slice){.col = 1, .rows = 2, .cols = 1}, pair, &error));
    assert_false(slice_set(matrix, (Slice){.rows = 2, .cols = 2}, pair, &error));
    assert_outcome(NULL, &error, "a 2×2 slice cannot take a 1×2 matrix");
    assert_false(slice_fill(matrix, (Slice){.rows = 1, .cols = 1}, scalar_double(2.5), &error));
    assert_outcome(NULL, &error, "2.5 does not fit the type int: it is not a whole number");
    assert_true(slice_set(matrix, (Slice){.rows = 2, .cols = 3}, matrix, &error));
    assert_outcome(matrix, &error, "int 1 8 3; 4 9 6");
    matrix_free(pair);
}

static void conversions_cast_or_explain(void **state) {
    (void)state;
    static const struct {
        ElementType from;
        const char *cells;
        ElementType to;
        ConvertRule rule;
        const char *expected;
    } CASES[] = {
        {TYPE_DOUBLE, "2.9 -2.9 1e30 -1e30 nan", TYPE_INT, CONVERT_CAST,
         "int 2 -2 2147483647 -2147483648 0"},
        {TYPE_DOUBLE, "-1 1e30", TYPE_ULONG, CONVERT_CAST, "ulong 0 18446744073709551615"},
        {TYPE_INT, "-1 300", TYPE_UCHAR, CONVERT_CAST, "uchar 255 44"},
        {TYPE_INT, "200", TYPE_CHAR, CONVERT_CAST, "char -56"},
        {TYPE_DOUBLE, "0.1 inf", TYPE_FLOAT, CONVERT_FIT, "float 0.1 inf"},
        {TYPE_DOUBLE, "1 1e300", TYPE_FLOAT, CONVERT_FIT,
         "1e+300 at [1] does not fit the type float: it is too large"},
        {TYPE_DOUBLE, "0.5 0.1", TYPE_FLOAT, CONVERT_EXACT,
         "0.1 at [1] does not fit the type float: it would be rounded"},
        {TYPE_DOUBLE, "0.5 nan", TYPE_FLOAT, CONVERT_EXACT, "float 0.5 nan"},
        {TYPE_INT, "1; -1", TYPE_ULONG, CONVERT_EXACT,
         "-1 at [1, 0] does not fit the type ulong: it is negative"},
        {TYPE_ULONG, "18446744073709551615", TYPE_DOUBLE, CONVERT_EXACT, "it would be rounded"},
        {TYPE_DOUBLE, "9223372036854775808", TYPE_LONG, CONVERT_EXACT, "it is too large"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        Matrix *matrix = matrix_of(CASES[i].from, CASES[i].cells);
        assert_outcome(convert_matrix(matrix, CASES[i].to, CASES[i].rule, &error), &error,
                       CASES[i].expected);
        matrix_free(matrix);
    }
}

static void generators_fill_every_stretch(void **state) {
    (void)state;
    Matrix *ones = generate_filled(scalar_float(1), 3, 1000, &error);
    Matrix *iota = generate_iota(TYPE_UCHAR, 3, 1000, &error);
    Matrix *unit = generate_random(&(Random){1}, TYPE_FLOAT, 3, 1000, &error);
    Matrix *bits = generate_bits(&(Random){1}, 3, 1000, 0.25, &error);
    double total = 0, set = 0;
    for (uint64_t i = 0; i < 3000; i++) {
        assert_true(matrix_get(ones, i).f == 1 && matrix_get(iota, i).u == i % 256);
        assert_true(matrix_get(unit, i).f >= 0 && matrix_get(unit, i).f < 1);
        total += matrix_get(unit, i).f;
        set += scalar_real(matrix_get(bits, i));
    }
    assert_true(fabs(total - 1500) < 80 && fabs(set - 750) < 100);
    matrix_free(ones);
    matrix_free(iota);
    matrix_free(unit);
    matrix_free(bits);
    assert_outcome(generate_bits(&(Random){1}, 1, 3, 1, &error), &error, "int 1 1 1");
    assert_outcome(generate_bits(&(Random){1}, 1, 3, 1.5, &error), &error, "from 0 to 1");
    assert_true(generate_next(&(Random){0}) == 0xE220A8397B1DCDAF); /* SplitMix64's first */
}

static void an_interrupt_stops_the_work(void **state) {
    (void)state;
    interrupt_raise();
    assert_null(generate_iota(TYPE_INT, 100, 100, &error));
    interrupt_clear();
    assert_int_equal(error.kind, ERROR_INTERRUPTED);
    error_clear(&error);
}

static void assert_formats(Matrix *matrix, FormatOptions options, bool elided,
                           const char *expected) {
    Text text = {0};
    assert_int_equal(format_matrix(&text, matrix, options), elided);
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
    matrix_free(matrix);
}

static void matrices_print_aligned_and_elided(void **state) {
    (void)state;
    assert_formats(matrix_of(TYPE_FLOAT, "1 -2.5 3; 1000000 0.33333334 nan"), (FormatOptions){0},
                   false,
                   "        1      -2.5    3\n"
                   "  1000000  0.333333  nan\n");
    assert_formats(matrix_new_empty(TYPE_INT, 1, 2, &error), (FormatOptions){0}, false, "  ·  ·\n");
    assert_formats(generate_iota(TYPE_INT, 10, 100, &error),
                   (FormatOptions){.width = 20, .rows = 3}, true,
                   "    0    1  …   99\n"
                   "  100  101  …  199\n"
                   "    ⋮    ⋮  …    ⋮\n"
                   "  900  901  …  999\n");
    assert_formats(generate_iota(TYPE_INT, 1, 9, &error),
                   (FormatOptions){.width = 1, .ascii = true}, true, "  0  ...\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_share_is_copied_only_when_written),
        cmocka_unit_test(impossible_sizes_are_refused),
        cmocka_unit_test(indices_pass_two_to_the_31),
        cmocka_unit_test(unwritten_cells_are_tracked_until_all_are_written),
        cmocka_unit_test(slices_are_read_and_assigned),
        cmocka_unit_test(conversions_cast_or_explain),
        cmocka_unit_test(generators_fill_every_stretch),
        cmocka_unit_test(an_interrupt_stops_the_work),
        cmocka_unit_test(matrices_print_aligned_and_elided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
