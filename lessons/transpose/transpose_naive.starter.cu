// out (cols x rows) = in (rows x cols), transposed. x runs along a row
// of `in`.
__global__ void transpose_naive(const float *in, float *out, int rows,
                                int cols) {
    // TODO: find this thread's row and col, guard them, and move one
    // element.
}
