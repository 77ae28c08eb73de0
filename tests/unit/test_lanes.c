/* Every level of SIMD that this processor has gives the portable build's results. */
#include "sim/lanes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { ROUNDS = 50 };

static uint64_t draw(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 33;
}

/* Small numbers too, for shifts and equalities. Bit 62 is clear, since NaNs' payloads may differ.
 */
static void fill(uint64_t *state, uint64_t *lanes) {
    for (int i = 0; i < WARP_SIZE; i++)
        lanes[i] = draw(state) & (draw(state) % 2 ? 0x4700000047 : ~(UINT64_C(1) << 62));
}

static void kernels_agree(void **unused) {
    (void)unused;
    const LaneKit *kits[MAX_LANE_KITS];
    size_t count = lanes_kits(kits);
    if (count == 1) skip();
    uint64_t state = 1, in[3][WARP_SIZE];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < 3; i++) fill(&state, in[i]);
        for (size_t row = 0; row < kits[0]->row_count; row++) {
            uint64_t out[MAX_LANE_KITS][WARP_SIZE] = {0};
            for (size_t kit = 0; kit < count; kit++)
                kits[kit]->rows[row].kernel(out[kit], in[0], in[1], in[2]);
            for (size_t kit = 1; kit < count; kit++)
                if (memcmp(out[0], out[kit], sizeof out[0]) != 0)
                    fail_msg("%s", kits[0]->rows[row].mnemonics);
        }
    }
}

static void check_locate(const LaneKit *kit, LaneMask lanes, uint64_t first, uint64_t step,
                         int expected) {
    uint64_t wide[WARP_SIZE], offsets[WARP_SIZE];
    uint32_t narrow[WARP_SIZE];
    for (uint32_t i = 0; i < WARP_SIZE; i++) {
        wide[i] = lanes >> i & 1 ? 4096 + first + i * step : 1;
        narrow[i] = (uint32_t)wide[i];
    }
    LaneBounds bounds = {.bias = 0 - UINT64_C(4096), .last = 252, .size = 4, .lanes = lanes};
    AccessPattern pattern;
    assert_int_equal(kit->locate[0](narrow, &bounds, offsets, &pattern) ? (int)pattern : -1,
                     expected);
    assert_int_equal(kit->locate[1](wide, &bounds, offsets, &pattern) ? (int)pattern : -1,
                     expected);
}

static void accesses_are_bounded_and_classified(void **unused) {
    (void)unused;
    const LaneKit *kits[MAX_LANE_KITS];
    for (size_t i = 0, count = lanes_kits(kits); i < count; i++) {
        check_locate(kits[i], ALL_LANES, 128, 4, PATTERN_CONTIGUOUS);
        check_locate(kits[i], 0xff00, 0, 4, PATTERN_CONTIGUOUS);
        check_locate(kits[i], 0xf0f0, 0, 4, PATTERN_ANY);
        check_locate(kits[i], ALL_LANES, 0, 8, PATTERN_ANY);
        check_locate(kits[i], ALL_LANES, 252, 0, PATTERN_SAME);
        check_locate(kits[i], ALL_LANES, 132, 4, -1);
        check_locate(kits[i], ALL_LANES, 0 - UINT64_C(4), 4, -1);
        check_locate(kits[i], ALL_LANES, 0, 2, -1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_agree),
        cmocka_unit_test(accesses_are_bounded_and_classified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
