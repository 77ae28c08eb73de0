// Fills a matrix with random doubles in (-0.5, 0.5], through cuRAND's
// device API.
#include <curand_kernel.h>

// naive: each element has a sequence of its own. curand_init jumps 2^67
// numbers ahead for each sequence, and that costs hundreds of times as
// much as the one number drawn.
__global__ void randomize_xorwow(double *out, int rows, int cols,
                                 unsigned long long seed) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) {
        int index = row * cols + col;
        curandState state;
        curand_init(seed, index, 0, &state);
        out[index] = curand_uniform(&state) - 0.5;
    }
}

// states, first launch: pay for curand_init once a thread, and keep the
// state.
__global__ void randomize_setup(curandState *states,
                                unsigned long long seed) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    curandState state;
    curand_init(seed, thread, 0, &state);
    states[thread] = state;
}

// states, second launch: a thread draws many numbers from its state.
// Which element gets which number now depends on how many threads there
// are.
__global__ void randomize_states(double *out, long n,
                                 curandState *states) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    curandState state = states[thread]; // a copy in registers
    for (long i = thread; i < n; i += gridDim.x * blockDim.x)
        out[i] = curand_uniform_double(&state) - 0.5;
    states[thread] = state; // so that another launch draws new numbers
}

// philox: Philox computes its i-th number straight from i, so there is
// no state to keep, and any launch shape gives the same matrix. The
// offset counts 32-bit draws, and a double takes two.
__global__ void randomize_philox(double *out, long n,
                                 unsigned long long seed) {
    long first = (long)blockIdx.x * blockDim.x + threadIdx.x;
    long stride = (long)gridDim.x * blockDim.x;
    for (long i = first; i < n; i += stride) {
        curandStatePhilox4_32_10_t state;
        curand_init(seed, 0, 2 * i, &state);
        out[i] = curand_uniform2_double(&state).x - 0.5;
    }
}

// vector: Philox makes 128 bits at a time, enough for two doubles. Keep
// both, and store them in one 16-byte access. The numbers are those of
// the philox rung.
__global__ void randomize_vector(double *out, long n,
                                 unsigned long long seed) {
    long first = 2 * ((long)blockIdx.x * blockDim.x + threadIdx.x);
    long stride = 2 * (long)gridDim.x * blockDim.x;
    for (long i = first; i < n; i += stride) {
        curandStatePhilox4_32_10_t state;
        curand_init(seed, 0, 2 * i, &state);
        double2 pair = curand_uniform2_double(&state);
        if (i + 1 < n)
            *(double2 *)&out[i] =
                make_double2(pair.x - 0.5, pair.y - 0.5);
        else
            out[i] = pair.x - 0.5;
    }
}
