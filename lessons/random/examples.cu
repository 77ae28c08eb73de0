// The kernels of the lesson `random`. Some are wrong on purpose.
#include <curand_kernel.h>

using Seed = unsigned long long;

__global__ void draw_some(float *out, int n, Seed seed, int sequence,
                          int offset) {
    curandState state;
    curand_init(seed, sequence, offset, &state);
    for (int i = 0; i < n; i++)
        out[i] = curand_uniform(&state);
}

__global__ void draw_alike(float *out, Seed seed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    curandState state;
    curand_init(seed, 0, 0, &state);
    out[i] = curand_uniform(&state);
}

__global__ void draw_apart(float *out, Seed seed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    curandState state;
    curand_init(seed, i, 0, &state);
    out[i] = curand_uniform(&state);
}

__global__ void draw_from_one(float *out, curandState *state) {
    out[threadIdx.x] = curand_uniform(state);
}

__global__ void roll_die(int *face, Seed seed) {
    curandState state;
    curand_init(seed, 0, 0, &state);
    *face = 1 + (int)(6 * curand_uniform(&state));
}
