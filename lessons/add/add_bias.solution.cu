__global__ void add_bias(const float *x, float *y, float bias, int n) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    int threads = gridDim.x * blockDim.x;
    for (int i = thread; i < n; i += threads)
        y[i] = x[i] + bias;
}
