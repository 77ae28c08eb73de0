// The kernels of the lesson `maxsquare`. Some are wrong on purpose.

__global__ void row_eager(const int *down, const int *across, int *side,
                          int row, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int i = row * cols + col;
    side[i] = 0;
    if (col >= cols)
        return;
    int upper_left = row > 0 && col > 0 ? side[i - cols - 1] : 0;
    side[i] = min(min(down[i], across[i]), upper_left + 1);
}

__global__ void all_rows(const int *down, const int *across, int *side,
                         int rows, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    for (int row = 0; row < rows; row++) {
        int i = row * cols + col;
        int upper_left = row > 0 && col > 0 ? side[i - cols - 1] : 0;
        side[i] = min(min(down[i], across[i]), upper_left + 1);
        __syncthreads();
    }
}

__global__ void keep_larger(const int *side, int *best) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (side[i] > *best)
        *best = side[i];
}

__global__ void keep_larger_atomic(const int *side, int *best) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicMax(best, side[i]);
}
