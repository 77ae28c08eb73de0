#include <curand_kernel.h>

__global__ void draw_next(double *out, int n, curandState *states) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        curandState state = states[i];
        out[i] = curand_uniform_double(&state) - 0.5;
        states[i] = state;
    }
}
