// Each block of 64 threads sorts its own 64 keys. There are two
// mistakes.
__global__ void sort_block(unsigned long long *keys, int n) {
    __shared__ unsigned long long tile[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t;
    tile[t] = i < n ? keys[i] : 0;
    __syncthreads();
    for (int k = 2; k <= 64; k *= 2) {
        for (int j = k / 2; j > 0; j /= 2) {
            int partner = j == k / 2 ? t ^ (k - 1) : t ^ j;
            if (t < partner && tile[t] > tile[partner]) {
                unsigned long long larger = tile[t];
                tile[t] = tile[partner];
                tile[partner] = larger;
            }
        }
        __syncthreads();
    }
    if (i < n)
        keys[i] = tile[t];
}
