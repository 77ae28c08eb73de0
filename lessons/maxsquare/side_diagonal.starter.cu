// side = min(down, across, upper-left side + 1), a thread for each
// diagonal. Right, but slow.
__global__ void side_diagonal(const int *down, const int *across,
                              int *side, int rows, int cols) {
    int shift =
        blockIdx.x * blockDim.x + threadIdx.x - (rows - 1); // col - row
    int last = 0;
    for (int row = max(0, -shift); row < rows && row + shift < cols;
         row++) {
        int i = row * cols + row + shift;
        last = min(min(down[i], across[i]), last + 1);
        side[i] = last;
    }
}
