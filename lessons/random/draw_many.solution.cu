#include <curand_kernel.h>

__global__ void draw_many(double *sums, int n, int draws,
                          unsigned long long seed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    curandState state;
    curand_init(seed, i, 0, &state);
    double sum = 0;
    for (int k = 0; k < draws; k++)
        sum += curand_uniform_double(&state);
    sums[i] = sum;
}
