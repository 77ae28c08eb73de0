__global__ void add_scalar(const float *x, float *y, float k, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] + k;
}
