// The last rung of the bitonic sort. bitonic.cuh describes the network.
//
// fused: the four passes j = 8s, 4s, 2s and s only pair keys within
// groups of 16 that lie s apart. A thread that holds such a group in
// registers runs all four for one trip through shared memory. In the
// same way a block that holds a tile of 256 strips, s apart, runs eight
// passes for one trip through global memory.
#include "bitonic.cuh"

constexpr int GROUP = 16; // keys a thread
constexpr int THREADS = 256;
constexpr int TILE = GROUP * THREADS;
constexpr int STRIP = 16; // neighbouring keys: enough to coalesce
constexpr int STRIPS = TILE / STRIP;

// A block's keys in shared memory. A gap after every 16 keeps a warp's
// groups in different banks. An index comes in two parts with no bit in
// common: the thread's own, and a constant.
struct Tile {
    Key slots[TILE + TILE / 16];
    __device__ Key &at(int base, int offset) {
        return slots[base + (base >> 4) + offset + (offset >> 4)];
    }
};

// Where a thread's share of the tile lies in global memory: half from
// `lower` on and half from `upper` on, `step` apart.
struct Share {
    long lower, upper, step;
    __device__ long index(int i) const {
        return (i < GROUP / 2 ? lower : upper) + i % (GROUP / 2) * step;
    }
};

// For the tile of that number, whose strips lie `stride` apart. To open
// a stage, its upper half is taken from the lower's mirror image.
__device__ Share share_of(long number, long stride, bool opens_stage) {
    long offset = number * STRIP & (stride - 1);
    long first = (number * STRIP - offset) * STRIPS + offset;
    long lower =
        first + threadIdx.x / STRIP * stride + threadIdx.x % STRIP;
    long twin = opens_stage ? lower ^ (stride - STRIP) : lower;
    return {lower, twin + STRIPS / 2 * stride,
            THREADS / STRIP * stride};
}

__device__ void load_tile(Tile &tile, const Key *keys, long n,
                          Share share) {
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        tile.at(threadIdx.x, i * THREADS) =
            share.index(i) < n ? keys[share.index(i)] : PADDING;
    __syncthreads();
}

__device__ void store_tile(Tile &tile, Key *keys, long n, Share share) {
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        if (share.index(i) < n)
            keys[share.index(i)] = tile.at(threadIdx.x, i * THREADS);
}

// Runs pass j on keys in registers. Unrolled, every index is a
// constant, as registers need.
__device__ void run_pass(Key (&mine)[GROUP], int j, bool opens_stage) {
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        if ((i & j) == 0)
            order(mine[i], mine[opens_stage ? i ^ (2 * j - 1) : i ^ j]);
}

// Runs the tile's passes j = 8 * stride down to stride, a group a
// thread.
__device__ void run_four_passes(Tile &tile, int stride,
                                bool opens_stage) {
    int offset = threadIdx.x & (stride - 1);
    int lower = (threadIdx.x - offset) * GROUP + offset;
    int upper = opens_stage ? lower ^ (stride - 1) : lower;
    Key mine[GROUP];
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        mine[i] = tile.at(i < GROUP / 2 ? lower : upper, i * stride);
#pragma unroll
    for (int j = GROUP / 2; j > 0; j /= 2)
        run_pass(mine, j, opens_stage && j == GROUP / 2);
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        tile.at(i < GROUP / 2 ? lower : upper, i * stride) = mine[i];
    __syncthreads();
}

// Runs stages 2 to GROUP, on 16 neighbouring keys a thread.
__device__ void sort_groups(Tile &tile) {
    Key mine[GROUP];
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        mine[i] = tile.at(threadIdx.x * GROUP, i);
#pragma unroll
    for (int k = 2; k <= GROUP; k *= 2)
#pragma unroll
        for (int j = k / 2; j > 0; j /= 2)
            run_pass(mine, j, j == k / 2);
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        tile.at(threadIdx.x * GROUP, i) = mine[i];
    __syncthreads();
}

// Runs stages 2 to TILE, which sorts each TILE neighbouring keys.
// Passes go four at a time, so some are run twice; the second time they
// move nothing.
__global__ void __launch_bounds__(THREADS)
    bitonic_fused_sort(Key *keys, long n) {
    __shared__ Tile tile;
    Share share = share_of(blockIdx.x, STRIP, false);
    load_tile(tile, keys, n, share);
    sort_groups(tile);
#pragma unroll
    for (int k = 2 * GROUP; k <= TILE; k *= 2) {
        if (k / 2 >= n)
            break;
        run_four_passes(tile, k / GROUP, true);
        if (k > GROUP * GROUP)
            run_four_passes(tile, GROUP, false);
        run_four_passes(tile, 1, false);
    }
    store_tile(tile, keys, n, share);
}

// Runs eight passes of stage k, from j down; or, once j is less than
// TILE, all that are left.
__global__ void __launch_bounds__(THREADS)
    bitonic_fused_merge(Key *keys, long n, long k, long j) {
    __shared__ Tile tile;
    bool opens_stage = j == k / 2, ends_stage = j < TILE;
    // Going back the way the last launch came starts on keys that are
    // still in the L2 cache.
    long number = ends_stage ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
    long stride = ends_stage ? STRIP : j / (STRIPS / 2);
    Share share = share_of(number, stride, opens_stage);
    load_tile(tile, keys, n, share);
    if (opens_stage)
        run_four_passes(tile, GROUP * GROUP, true);
    else if (j >= GROUP * GROUP)
        run_four_passes(tile, GROUP * GROUP, false);
    run_four_passes(tile, GROUP, false);
    if (ends_stage)
        run_four_passes(tile, 1, false);
    store_tile(tile, keys, n, share);
}
