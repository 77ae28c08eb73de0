#include <curand_kernel.h>

// face[i] = 1 to 6, from the first curand_uniform of sequence i. A
// thread for each die.
__global__ void dice(int *face, int n, unsigned long long seed) {
    // TODO: set up a curandState, draw one number, and turn it into a
    // face.
}
