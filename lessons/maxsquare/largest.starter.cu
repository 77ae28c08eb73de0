// *best = the largest of side[0] to side[n - 1], for any launch. *best
// starts as 0.
__global__ void largest(const int *side, int *best, int n) {
    // TODO: find the largest of this thread's share, then combine it
    // with the others'.
}
