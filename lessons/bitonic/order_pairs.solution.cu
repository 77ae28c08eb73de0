__global__ void order_pairs(unsigned long long *keys, int n, int j) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int partner = i ^ j;
    if (i < partner && partner < n && keys[i] > keys[partner]) {
        unsigned long long larger = keys[i];
        keys[i] = keys[partner];
        keys[partner] = larger;
    }
}
