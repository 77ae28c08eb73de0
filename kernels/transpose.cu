// out (cols x rows) = in (rows x cols), transposed. Nothing is
// computed: the ladder is all about the order in which memory is
// touched.

// naive: a thread for each element. A warp reads along a row, which is
// coalesced, but it writes down a column: 32 scattered sectors where 4
// would do.
__global__ void transpose_naive(const float *in, float *out, int rows,
                                int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        out[col * rows + row] = in[row * cols + col];
}

constexpr int TILE = 32;

// tiled: a block of TILE x TILE threads turns its tile round in shared
// memory, so that it both reads and writes along rows. (A grid is at
// most 65535 blocks high; a taller one goes on in z.)
__global__ void transpose_tiled(const float *in, float *out, int rows,
                                int cols) {
    __shared__ float tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = (blockIdx.z * gridDim.y + blockIdx.y) * TILE;

    if (top + y < rows && left + x < cols)
        tile[y][x] = in[(top + y) * cols + left + x];
    __syncthreads();
    if (left + y < cols && top + x < rows)
        out[(left + y) * rows + top + x] = tile[x][y];
}

// padded: a column of a tile 32 wide lies in one bank, and is read in
// 32 turns. One spare element in each row spreads a column over all 32
// banks.
__global__ void transpose_padded(const float *in, float *out, int rows,
                                 int cols) {
    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = (blockIdx.z * gridDim.y + blockIdx.y) * TILE;

    if (top + y < rows && left + x < cols)
        tile[y][x] = in[(top + y) * cols + left + x];
    __syncthreads();
    if (left + y < cols && top + x < rows)
        out[(left + y) * rows + top + x] = tile[x][y];
}

constexpr int BIG_TILE = 64;
constexpr int BLOCK_ROWS = 8;

// tuned: a block of BIG_TILE x BLOCK_ROWS threads moves a bigger tile,
// several elements a thread. A thread's loads are all in flight at
// once, and that hides the wait for memory. The grid lies over `out`,
// so that blocks which run together write whole rows.
__global__ void transpose_tuned(const float *in, float *out, long rows,
                                long cols) {
    __shared__ float tile[BIG_TILE][BIG_TILE + 1];
    int x = threadIdx.x;
    long top = (long)blockIdx.x * BIG_TILE;
    long left = ((long)blockIdx.z * gridDim.y + blockIdx.y) * BIG_TILE;

#pragma unroll
    for (int i = 0; i < BIG_TILE; i += BLOCK_ROWS) {
        int y = i + threadIdx.y;
        if (top + y < rows && left + x < cols)
            tile[y][x] = in[(top + y) * cols + left + x];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < BIG_TILE; i += BLOCK_ROWS) {
        int y = i + threadIdx.y;
        if (left + y < cols && top + x < rows)
            out[(left + y) * rows + top + x] = tile[x][y];
    }
}
