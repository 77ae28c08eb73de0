// c = a + b, all rows x cols. x runs along a row. There are two
// mistakes.
__global__ void add_matrix(const float *a, const float *b, float *c,
                           int rows, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows || col < cols) {
        int i = row * rows + col;
        c[i] = a[i] + b[i];
    }
}
