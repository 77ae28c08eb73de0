/* The launch engine's arithmetic: the shapes that it offers, and occupancy. */
#include "launch/measure.h"
#include "launch/sizes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const GpuInfo H100 = {.processor_count = 132,
                             .most_threads = 2048,
                             .most_blocks = 32,
                             .registers = 65536,
                             .shared_bytes = 233472,
                             .reserved_shared_bytes = 1024};

static int64_t awkward_size(unsigned *seed) {
    static const int64_t SIZES[] = {INT64_MIN, -1,    0,     1,       1,         1,        2,
                                    7,         33,    64,    65,      100,       1024,     1025,
                                    4096,      65535, 65536, 1 << 30, INT32_MAX, INT64_MAX};
    return SIZES[rand_r(seed) % COUNT_OF(SIZES)];
}

/* Reads "8" or "dim3(4, 4)", and returns what follows. */
static char *read_size(char *text, int64_t size[3]) {
    size[1] = size[2] = 1;
    if (!text_starts_with(text, "dim3(")) {
        size[0] = strtoll(text, &text, 10);
        return text;
    }
    text += strlen("dim3");
    for (int axis = 0; *text != ')'; axis++) size[axis] = strtoll(text + 1, &text, 10);
    return text + 1;
}

static LaunchSizes read_offer(char *hint) {
    LaunchSizes sizes = {0};
    assert_true(text_starts_with(hint, "<<<"));
    read_size(read_size(hint + strlen("<<<"), sizes.grid) + strlen(", "), sizes.block);
    return sizes;
}

static void assert_covers(const LaunchSizes *offered, const LaunchSizes *asked) {
    for (int axis = 0; axis < 3; axis++)
        assert_true((double)offered->grid[axis] * (double)offered->block[axis] >=
                    (double)asked->grid[axis] * (double)asked->block[axis]);
}

static void check_offer(const KernelCode *code, const LaunchSizes *asked) {
    LaunchShape shape;
    LaunchBlame blame;
    Error error = {0};
    if (sizes_check(code, asked, &shape, &blame, &error)) {
        LaunchSizes accepted = launch_sizes_of(shape);
        assert_memory_equal(&accepted, asked, sizeof accepted);
        return;
    }
    LaunchSizes offered = read_offer(error.hint);
    if (strstr(error.hint, "as many threads")) assert_covers(&offered, asked);
    error_clear(&error);
    assert_true(sizes_check(code, &offered, &shape, &blame, &error));
}

static void every_offered_shape_is_legal(void **state) {
    (void)state;
    Error error = {0};
    Registry *registry = registry_new();
    KernelList kernels = {0};
    KernelCode code;
    assert_true(registry_find(registry, "add_elements", KERNELS_BUILTIN, &kernels, &error));
    KernelFile *file = registry_find_file(registry, "add_elements", KERNELS_BUILTIN);
    assert_true(kernel_file_code(file, kernels.items[0], BUILD_OPTIMISED, &code, &error));
    unsigned seed = 1;
    for (int round = 0; round < 50000; round++) {
        LaunchSizes asked = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
        for (int change = 0; change <= round % 6; change++)
            (rand_r(&seed) % 2 ? asked.grid : asked.block)[rand_r(&seed) % 3] = awkward_size(&seed);
        check_offer(&code, &asked);
    }
    free(kernels.items);
    registry_free(registry);
}

static void assert_occupancy(LaunchShape shape, int resident_blocks, Limiter limiter,
                             double share) {
    Occupancy occupancy =
        measure_explain_occupancy(&H100, &(GpuKernel){0}, &shape, resident_blocks);
    assert_int_equal(occupancy.limiter, limiter);
    assert_float_equal(occupancy.share, share, 1e-6);
}

static void occupancy_names_its_limit(void **state) {
    (void)state;
    Dim3 many = {100000, 1, 1};
    assert_occupancy((LaunchShape){many, {256, 1, 1}, 0}, 8, LIMITER_NONE, 1);
    assert_occupancy((LaunchShape){{132, 1, 1}, {256, 1, 1}, 0}, 8, LIMITER_GRID, 0.125);
    assert_occupancy((LaunchShape){many, {1, 1, 1}, 0}, 32, LIMITER_BLOCKS, 0.5);
    assert_occupancy((LaunchShape){many, {32, 24, 1}, 0}, 2, LIMITER_BLOCK_SIZE, 0.75);
    assert_occupancy((LaunchShape){many, {64, 1, 1}, 49152}, 4, LIMITER_SHARED, 0.125);
    assert_occupancy((LaunchShape){many, {256, 1, 1}, 1024}, 4, LIMITER_REGISTERS, 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_offered_shape_is_legal),
        cmocka_unit_test(occupancy_names_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
