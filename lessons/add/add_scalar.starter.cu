// y[i] = x[i] + k, for i from 0 to n - 1. A thread for each element, in
// any number of blocks.
__global__ void add_scalar(const float *x, float *y, float k, int n) {
    // TODO: which element is this thread's? Is there such an element?
}
