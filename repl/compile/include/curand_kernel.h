/* cuRAND's own header; and in the -G build, which never goes to a GPU, a mark at each call of
 * curand_init, which would otherwise be inlined without a trace. */
#pragma once

#include_next <curand_kernel.h>

#if defined(__CUDACC_DEBUG__) && defined(__CUDA_ARCH__)

extern "C" __device__ void __warpsh_mark_curand_init(unsigned long long seed,
                                                     unsigned long long sequence,
                                                     unsigned long long offset);

template <typename State>
static __forceinline__ __device__ void
__warpsh_curand_init(unsigned long long seed, unsigned long long sequence,
                     unsigned long long offset, State *state) {
    __warpsh_mark_curand_init(seed, sequence, offset);
    curand_init(seed, sequence, offset, state);
}

/* The quasi-random generators take direction vectors, and have no streams. */
template <typename Direction, typename... Rest>
static __forceinline__ __device__ void __warpsh_curand_init(Direction *directions, Rest... rest) {
    curand_init(directions, rest...);
}

#define curand_init __warpsh_curand_init

#endif
