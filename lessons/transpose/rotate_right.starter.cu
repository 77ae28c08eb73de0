// out (cols x rows) = in (rows x cols), turned clockwise, in blocks of
// 32 x 32. Right, but slow.
__global__ void rotate_right(const float *in, float *out, int rows,
                             int cols) {
    int col = blockIdx.x * 32 + threadIdx.x;
    int row = blockIdx.y * 32 + threadIdx.y;
    if (row < rows && col < cols)
        out[col * rows + rows - 1 - row] = in[row * cols + col];
}
