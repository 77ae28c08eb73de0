// Orders each pair of keys i and i ^ j, the smaller first. A thread for
// each key.
__global__ void order_pairs(unsigned long long *keys, int n, int j) {
    // TODO: find the partner, decide who works, and swap if need be.
}
