__global__ void matmul_tiled(const float *a, const float *b, float *c,
                             int m, int k, int n) {
    __shared__ float a_tile[16][16], b_tile[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int col = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
    float sum = 0;
    for (int start = 0; start < k; start += 16) {
        a_tile[y][x] =
            row < m && start + x < k ? a[row * k + start + x] : 0;
        b_tile[y][x] =
            start + y < k && col < n ? b[(start + y) * n + col] : 0;
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}
