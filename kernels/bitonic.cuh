// What the rungs of the bitonic sort share.
//
// Stage k = 2, 4, 8, ... merges sorted runs of k/2 keys into sorted
// runs of k, in passes j = k/2, k/4, ... 1. A pass puts pairs of keys
// in order. The first pass of a stage pairs each key with its mirror
// image in the run; the others pair keys that are j apart.
//
// Every pair is ordered the same way, the smaller key first. So any
// length will do: imagine the keys padded to a power of two with
// PADDING, which no pass would ever move.
#pragma once

using Key = unsigned long long;

constexpr Key PADDING = ~0ull;

// Leaves the smaller key in `first`. The XORs find the other without a
// second comparison.
__device__ inline void order(Key &first, Key &second) {
    Key a = first, b = second;
    first = a < b ? a : b;
    second = a ^ b ^ first;
}
