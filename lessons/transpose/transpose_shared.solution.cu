__global__ void transpose_shared(const float *in, float *out, int rows,
                                 int cols) {
    __shared__ float tile[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 16, top = blockIdx.y * 16;

    if (top + y < rows && left + x < cols)
        tile[y][x] = in[(top + y) * cols + left + x];
    __syncthreads();
    if (left + y < cols && top + x < rows)
        out[(left + y) * rows + top + x] = tile[x][y];
}
