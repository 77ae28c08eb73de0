// Finds the largest square of ones in a matrix of zeros and ones.
//
// The largest square whose bottom-right corner is a given element has
// the side min(run of ones down to it, run of ones across to it, the
// upper-left neighbour's side + 1).
#include "maxsquare.cuh"

// naive, first sweep: a thread walks down each column, counting the
// ones since the last zero.
__global__ void maxsquare_down(const int *m, int *down, int rows,
                               int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= cols)
        return;
    int run = 0;
    for (int row = 0; row < rows; row++) {
        run = m[row * cols + col] ? run + 1 : 0;
        down[row * cols + col] = run;
    }
}

// naive, second sweep: a thread walks along each row. A warp's
// addresses are a whole row apart.
__global__ void maxsquare_across(const int *m, int *across, int rows,
                                 int cols) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    int run = 0;
    for (int col = 0; col < cols; col++) {
        run = m[row * cols + col] ? run + 1 : 0;
        across[row * cols + col] = run;
    }
}

// naive, third sweep: a launch for each row, because a row needs the
// whole of the row above, and __syncthreads() cannot wait for other
// blocks.
__global__ void maxsquare_row(const int *down, const int *across,
                              int *side, int row, int cols) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= cols)
        return;
    int i = row * cols + col;
    int upper_left = row > 0 && col > 0 ? side[i - cols - 1] : 0;
    side[i] = min(min(down[i], across[i]), upper_left + 1);
}

// The square of this side whose bottom-right corner is element i.
__device__ Square square_ending_at(long i, int side, int cols) {
    return make_square(side, i - (side - 1) * (cols + 1L));
}

// naive, the reduction: each thread finds the best of its share, and
// atomicMax the best of those.
__global__ void maxsquare_best(const int *side, Square *best, int rows,
                               int cols) {
    Square mine = 0;
    int stride = gridDim.x * blockDim.x;
    for (long i = blockIdx.x * blockDim.x + threadIdx.x;
         i < rows * cols; i += stride)
        mine = max(mine, square_ending_at(i, side[i], cols));
    atomicMax(best, mine);
}

// Every rung ends here, in one thread: answer = [side row col].
__global__ void maxsquare_answer(const Square *best, int *answer,
                                 int cols) {
    answer[0] = side_of(*best);
    answer[1] = corner_of(*best) / cols;
    answer[2] = corner_of(*best) % cols;
}

// diagonal: a side depends only on the one before it on its diagonal. A
// thread that walks a diagonal waits for nobody, so one launch replaces
// a launch a row, and the reduction too.
__global__ void maxsquare_diagonal(const int *down, const int *across,
                                   Square *best, int rows, int cols) {
    long diagonal = (long)blockIdx.x * blockDim.x + threadIdx.x;
    long shift = diagonal - (rows - 1); // col - row, all along it
    long end = min((long)rows, cols - shift);
    int side = 0;
    Square mine = 0;
    for (long row = max(0L, -shift); row < end; row++) {
        long i = row * cols + row + shift;
        side = min(min(down[i], across[i]), side + 1);
        mine = max(mine, square_ending_at(i, side, cols));
    }
    atomicMax(best, mine);
}

// coalesced: a warp walks along each row, 32 neighbouring elements at a
// time. A ballot shows each lane where the zeros before it are. Needs
// blocks of whole warps.
__global__ void maxsquare_across_warp(const int *m, int *across,
                                      int rows, int cols) {
    long row = ((long)blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    int carried = 0; // the run that reaches these 32 from the left
    for (long col = lane; col - lane < cols; col += 32) {
        bool is_zero = col >= cols || m[row * cols + col] == 0;
        unsigned zeros = __ballot_sync(0xffffffff, is_zero)
                         << (31 - lane);
        int run = zeros ? __clz(zeros) : carried + lane + 1;
        if (col < cols)
            across[row * cols + col] = run;
        carried = __shfl_sync(0xffffffff, run, 31);
    }
}
