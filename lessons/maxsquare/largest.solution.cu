__global__ void largest(const int *side, int *best, int n) {
    int mine = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += gridDim.x * blockDim.x)
        mine = max(mine, side[i]);
    atomicMax(best, mine);
}
