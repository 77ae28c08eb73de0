// y[i] = x[i] + bias, for any launch. Right, but slow: each thread
// takes one unbroken chunk.
__global__ void add_bias(const float *x, float *y, float bias, int n) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    int threads = gridDim.x * blockDim.x;
    int each = (n + threads - 1) / threads;
    for (int i = thread * each; i < (thread + 1) * each && i < n; i++)
        y[i] = x[i] + bias;
}
