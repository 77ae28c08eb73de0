// The last rung of the bitonic sort. bitonic.cuh describes the network.
//
// fused: passes j = 8s, 4s, 2s and s only ever pair keys within a group of 16 that lie s apart. A
// thread that holds such a group in registers runs four passes for one trip through memory; with
// a group of 32, five.
#include "bitonic.cuh"

constexpr int FAR_GROUP = 32; // keys a thread, in global memory
constexpr int GROUP = 16;     // keys a thread, in shared memory
constexpr int THREADS = 256;
constexpr int TILE = GROUP * THREADS;

// The keys in global memory, with their imaginary padding.
struct AllKeys {
    Key *keys;
    long n;
    __device__ Key get(long i) const { return i < n ? keys[i] : PADDING; }
    __device__ void set(long i, Key key) const
    {
        if (i < n)
            keys[i] = key;
    }
};

// A block's keys in shared memory. A gap after every 16 keeps a warp's groups in different banks.
struct Tile {
    Key slots[TILE + TILE / 16];
    __device__ Key get(unsigned i) const { return slots[i + i / 16]; }
    __device__ void set(unsigned i, Key key) { slots[i + i / 16] = key; }
};

// Runs passes j = N/2 down to 1 on keys in registers. Unrolled, every index is a constant.
template <int N> __device__ void merge_registers(Key *mine)
{
#pragma unroll
    for (int j = N / 2; j > 0; j /= 2)
#pragma unroll
        for (int i = 0; i < N; i++)
            if ((i & j) == 0)
                order(mine[i], mine[i + j]);
}

// Runs passes j = N/2 * stride down to stride on one group of N keys. If these open a stage, the
// group's upper half is the mirror image of its lower half, and is read backwards.
template <int N, typename Keys, typename Index>
__device__ void merge_group(Keys &keys, Index group, Index stride, bool opens_stage)
{
    Index offset = group & (stride - 1);
    Index lower = (group - offset) * N + offset;
    Index upper = (opens_stage ? lower ^ (stride - 1) : lower) + N / 2 * stride;
    Key mine[N];
#pragma unroll
    for (int i = 0; i < N / 2; i++) {
        mine[i] = keys.get(lower + i * stride);
        mine[N / 2 + i] = keys.get(upper + (opens_stage ? N / 2 - 1 - i : i) * stride);
    }
    merge_registers<N>(mine);
#pragma unroll
    for (int i = 0; i < N / 2; i++) {
        keys.set(lower + i * stride, mine[i]);
        keys.set(upper + i * stride, mine[N / 2 + i]);
    }
}

// Runs five passes of stage k, from j down, for pairs too far apart to share a tile.
__global__ void __launch_bounds__(THREADS) bitonic_fused_far(Key *keys, long n, long k, long j)
{
    AllKeys all = {keys, n};
    long group = (long)blockIdx.x * blockDim.x + threadIdx.x;
    merge_group<FAR_GROUP>(all, group, j / (FAR_GROUP / 2), j == k / 2);
}

__device__ void load_tile(Tile &tile, AllKeys all)
{
#pragma unroll
    for (int i = 0; i < TILE; i += THREADS)
        tile.set(i + threadIdx.x, all.get((long)blockIdx.x * TILE + i + threadIdx.x));
    __syncthreads();
}

__device__ void store_tile(const Tile &tile, AllKeys all)
{
#pragma unroll
    for (int i = 0; i < TILE; i += THREADS)
        all.set((long)blockIdx.x * TILE + i + threadIdx.x, tile.get(i + threadIdx.x));
}

__device__ void merge_tile(Tile &tile, unsigned stride, bool opens_stage)
{
    merge_group<GROUP>(tile, threadIdx.x, stride, opens_stage);
    __syncthreads();
}

// Runs the passes of a stage from j down to 1, inside each tile. They go four at a time, so a few
// may be run again, which moves nothing.
__global__ void __launch_bounds__(THREADS) bitonic_fused_near(Key *keys, long n, int j)
{
    __shared__ Tile tile;
    load_tile(tile, {keys, n});
#pragma unroll
    for (int stride = THREADS; stride > 0; stride /= GROUP)
        if (stride <= j)
            merge_tile(tile, stride, false);
    store_tile(tile, {keys, n});
}

// Runs stages 2 to GROUP on the thread's own run of keys.
__device__ void sort_group(Tile &tile)
{
    Key mine[GROUP];
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        mine[i] = tile.get(threadIdx.x * GROUP + i);
#pragma unroll
    for (int k = 2; k <= GROUP; k *= 2)
#pragma unroll
        for (int j = k / 2; j > 0; j /= 2)
#pragma unroll
            for (int i = 0; i < GROUP; i++)
                if ((i & j) == 0)
                    order(mine[i], mine[j == k / 2 ? i ^ (k - 1) : i ^ j]);
#pragma unroll
    for (int i = 0; i < GROUP; i++)
        tile.set(threadIdx.x * GROUP + i, mine[i]);
    __syncthreads();
}

// Runs stages 2 to TILE, which sorts each tile.
__global__ void __launch_bounds__(THREADS) bitonic_fused_sort(Key *keys, long n)
{
    __shared__ Tile tile;
    load_tile(tile, {keys, n});
    sort_group(tile);
    for (int k = 2 * GROUP; k <= TILE && k / 2 < n; k *= 2) {
        merge_tile(tile, k / GROUP, true);
        if (k > GROUP * GROUP)
            merge_tile(tile, GROUP, false);
        merge_tile(tile, 1, false);
    }
    store_tile(tile, {keys, n});
}
