// A little of everything that the PTX and DWARF readers meet.
struct Pair {
    char tag;
    float values[2];
};

__constant__ Pair start = {'a', {1, 2}};

template <int N> __device__ __noinline__ float fold(const float *x) {
    float sum = start.values[0];
    for (int i = 0; i < N; i++) sum += x[i];
    return sum;
}

__global__ void seed(float4 *out, Pair pair, int n) {
    __shared__ float tile[2][4];
    tile[threadIdx.y][threadIdx.x] = pair.values[n & 1];
    __syncthreads();
    if (threadIdx.x < n) out[threadIdx.x] = make_float4(fold<4>(tile[0]), 0, 1, 2);
}
