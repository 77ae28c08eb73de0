#include <curand_kernel.h>

// sums[i] = the sum of the first `draws` numbers of sequence i. Right,
// but slow.
__global__ void draw_many(double *sums, int n, int draws,
                          unsigned long long seed) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    double sum = 0;
    for (int k = 0; k < draws; k++) {
        curandState state;
        curand_init(seed, i, 2 * k, &state); // a double takes two steps
        sum += curand_uniform_double(&state);
    }
    sums[i] = sum;
}
