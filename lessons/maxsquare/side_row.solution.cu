__global__ void side_row(const int *down, const int *across, int *side,
                         int row, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= cols)
        return;
    int i = row * cols + col;
    int upper_left = row > 0 && col > 0 ? side[i - cols - 1] : 0;
    side[i] = min(min(down[i], across[i]), upper_left + 1);
}
