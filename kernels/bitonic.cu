// Sorts 64-bit keys in place. bitonic.cuh describes the network.
#include "bitonic.cuh"

// naive: a launch for each pass, since only the end of a launch makes
// all blocks wait for each other. A thread for each key, though only
// the lower of a pair has anything to do.
__global__ void bitonic_step(Key *keys, int n, long k, long j) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int partner = j == k / 2 ? i ^ (k - 1) : i ^ j;
    if (i < partner && partner < n && keys[i] > keys[partner]) {
        Key larger = keys[i];
        keys[i] = keys[partner];
        keys[partner] = larger;
    }
}

// Orders the pass's pair number `pair`. Its lower index is that number
// with a 0 let in at bit j.
template <typename Index>
__device__ void order_pair(Key *keys, Index n, Index pair, long k,
                           Index j) {
    Index i = 2 * pair - (pair & (j - 1));
    Index partner = j == k / 2 ? i ^ (2 * j - 1) : i ^ j;
    if (partner < n && keys[i] > keys[partner])
        order(keys[i], keys[partner]);
}

// pairs: a thread for each pair, so that none is idle. The memory
// traffic is the same, though, and that is what a pass waits for.
__global__ void bitonic_pairs(Key *keys, long n, long k, long j) {
    long pair = (long)blockIdx.x * blockDim.x + threadIdx.x;
    order_pair(keys, n, pair, k, j);
}

// Copies the block's keys, two a thread, to shared memory.
__device__ void load_tile(Key *tile, const Key *keys, long n) {
    long start = 2L * blockIdx.x * blockDim.x;
    for (int i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x)
        tile[i] = start + i < n ? keys[start + i] : PADDING;
    __syncthreads();
}

__device__ void store_tile(const Key *tile, Key *keys, long n) {
    long start = 2L * blockIdx.x * blockDim.x;
    for (int i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x)
        if (start + i < n)
            keys[start + i] = tile[i];
}

// shared: once j is less than a block's tile of keys, no pair leaves
// the block, and a barrier can do the work of a launch. Runs those
// passes of stages first_k to last_k, in shared memory.
__global__ void bitonic_shared(Key *keys, long n, long first_k,
                               long last_k) {
    extern __shared__ Key tile[];
    int size = 2 * blockDim.x;
    load_tile(tile, keys, n);
    for (long k = first_k; k <= last_k; k *= 2) {
        for (int j = min(k, (long)size) / 2; j > 0; j /= 2) {
            order_pair<int>(tile, size, threadIdx.x, k, j);
            __syncthreads();
        }
    }
    store_tile(tile, keys, n);
}

// Runs the passes of stage k that stay inside a warp, each lane holding
// one key.
__device__ Key finish_in_warp(Key key, long k) {
#pragma unroll
    for (int j = 16; j > 0; j /= 2) {
        if (j < k) {
            int flip = j == k / 2 ? 2 * j - 1 : j;
            Key other = __shfl_xor_sync(0xffffffff, key, flip);
            bool is_lower = (threadIdx.x & j) == 0;
            key = (other < key) == is_lower ? other : key;
        }
    }
    return key;
}

// shuffle: once j is less than 32, no pair leaves the warp. The keys
// stay in registers and lanes trade them by shuffles, with no shared
// memory and no barrier. Needs blocks of whole warps.
__global__ void bitonic_shuffle(Key *keys, long n, long first_k,
                                long last_k) {
    extern __shared__ Key tile[];
    int size = 2 * blockDim.x;
    load_tile(tile, keys, n);
    for (long k = first_k; k <= last_k; k *= 2) {
        for (int j = min(k, (long)size) / 2; j >= 32; j /= 2) {
            order_pair<int>(tile, size, threadIdx.x, k, j);
            __syncthreads();
        }
        for (int i = threadIdx.x; i < size; i += blockDim.x)
            tile[i] = finish_in_warp(tile[i], k);
        __syncthreads();
    }
    store_tile(tile, keys, n);
}
