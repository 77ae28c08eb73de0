#include "sim/lanes.h"

#include <stdio.h>
#include <string.h>

extern const LaneKit lanes_portable, lanes_avx2, lanes_avx512;

size_t lanes_kits(const LaneKit *kits[MAX_LANE_KITS]) {
    size_t count = 0;
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    if (avx2 && avx512) kits[count++] = &lanes_avx512;
    if (avx2) kits[count++] = &lanes_avx2;
#endif
    kits[count++] = &lanes_portable;
    return count;
}

const LaneKit *lanes_best_kit(void) {
    const LaneKit *kits[MAX_LANE_KITS];
    lanes_kits(kits);
    return kits[0];
}

LaneKernel *lanes_find_kernel(const LaneKit *kit, const char *mnemonic) {
    char key[64];
    if (snprintf(key, sizeof key, " %s ", mnemonic) >= (int)sizeof key) return NULL;
    for (size_t i = 0; i < kit->row_count; i++)
        if (strstr(kit->rows[i].mnemonics, key)) return kit->rows[i].kernel;
    return NULL;
}
