// The simulator's benchmark. simulator.cl has the same kernels for Oclgrind.
#define TILE 16

__global__ void bench_add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

__global__ void bench_transpose(const float *in, const float *unused, float *out, int n) {
    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    if (top + y < n && left + x < n) tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    if (left + y < n && top + x < n) out[(left + y) * n + top + x] = tile[x][y];
}

__global__ void bench_matmul(const float *a, const float *b, float *c, int n) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + col];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

__global__ void bench_collatz(const float *a, const float *unused, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
    for (unsigned v = i + 1; v != 1; steps++) {
        if (v % 2)
            v = 3 * v + 1;
        else
            v /= 2;
    }
    if (i < n) out[i] = a[i] + steps;
}
