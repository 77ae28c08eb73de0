__global__ void side_diagonal(const int *down, const int *across,
                              int *side, int rows, int cols) {
    int shift =
        blockIdx.x * blockDim.x + threadIdx.x - (rows - 1); // col - row
    int last = 0;
    for (int row = 0; row < rows; row++) {
        int col = row + shift;
        if (col >= 0 && col < cols) {
            int i = row * cols + col;
            last = min(min(down[i], across[i]), last + 1);
            side[i] = last;
        }
    }
}
