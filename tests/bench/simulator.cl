// The kernels of simulator.cu, for Oclgrind.
#define TILE 16

kernel void bench_add(global const float *a, global const float *b, global float *c, int n) {
    int i = get_global_id(0);
    if (i < n) c[i] = a[i] + b[i];
}

kernel void bench_transpose(global const float *in, global const float *unused, global float *out,
                            int n) {
    local float tile[TILE][TILE + 1];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    if (top + y < n && left + x < n) tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (left + y < n && top + x < n) out[(left + y) * n + top + x] = tile[x][y];
}

kernel void bench_matmul(global const float *a, global const float *b, global float *c, int n) {
    local float left[TILE][TILE], right[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int row = get_group_id(1) * TILE + y, col = get_group_id(0) * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}

kernel void bench_collatz(global const float *a, global const float *unused, global float *out,
                          int n) {
    int i = get_global_id(0), steps = 0;
    for (unsigned v = i + 1; v != 1; steps++) {
        if (v % 2)
            v = 3 * v + 1;
        else
            v /= 2;
    }
    if (i < n) out[i] = a[i] + steps;
}
