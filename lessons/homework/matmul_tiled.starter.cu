// c (m x n) = a (m x k) times b (k x n), in blocks of 16 x 16. Right,
// but not tiled.
__global__ void matmul_tiled(const float *a, const float *b, float *c,
                             int m, int k, int n) {
    int col = blockIdx.x * 16 + threadIdx.x;
    int row = blockIdx.y * 16 + threadIdx.y;
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}
