// One row of side = min(down, across, upper-left side + 1). There are
// two mistakes.
__global__ void side_row(const int *down, const int *across, int *side,
                         int row, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int i = row * cols + col;
    side[i] = 0;
    if (col >= cols || row == 0 || col == 0)
        return;
    side[i] = min(min(down[i], across[i]), side[i - cols - 1] + 1);
}
