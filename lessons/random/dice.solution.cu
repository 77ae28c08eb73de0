#include <curand_kernel.h>

__global__ void dice(int *face, int n, unsigned long long seed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        curandState state;
        curand_init(seed, i, 0, &state);
        face[i] = (int)ceilf(6 * curand_uniform(&state));
    }
}
