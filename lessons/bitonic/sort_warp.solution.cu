__global__ void sort_warp(int *keys, int n) {
    int lane = threadIdx.x, i = blockIdx.x * 32 + lane;
    int key = i < n ? keys[i] : INT_MAX;
    for (int k = 2; k <= 32; k *= 2) {
        for (int j = k / 2; j > 0; j /= 2) {
            int distance = j == k / 2 ? k - 1 : j;
            int partner = lane ^ distance;
            int other = __shfl_xor_sync(0xffffffff, key, distance);
            key = lane < partner ? min(key, other) : max(key, other);
        }
    }
    if (i < n)
        keys[i] = key;
}
