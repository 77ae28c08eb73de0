__global__ void rotate_right(const float *in, float *out, int rows,
                             int cols) {
    __shared__ float tile[32][33];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 32, top = blockIdx.y * 32;

    if (top + y < rows && left + x < cols)
        tile[y][x] = in[(top + y) * cols + left + x];
    __syncthreads();
    if (left + y < cols && top + x < rows)
        out[(left + y) * rows + rows - 1 - (top + x)] = tile[x][y];
}
