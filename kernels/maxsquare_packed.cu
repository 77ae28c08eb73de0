// The last rung of the largest square.
//
// packed: keep one bit for each element, set where a square of some
// side s has its top-left corner. For s = 1 that is the matrix itself,
// in a 32nd of the memory. For any d up to s, a square of side s + d is
// four overlapping squares of side s, d apart: three shifts and three
// ANDs, for 64 elements at once. So search for the side, doubling it
// while squares are left, then bisecting.
//
// A row takes `pitch` words, and ends with at least one zero bit to
// keep it from the next.
#include "maxsquare.cuh"

using Word = unsigned long long;

constexpr int WORDS_A_WARP = 4;

// The only pass over the matrix. A ballot turns a warp's 32 elements
// into 32 bits. Needs blocks 32 threads wide: a warp for each row.
__global__ void maxsquare_pack(const int *m, Word *bits, int rows,
                               int cols, int pitch) {
    long band = blockIdx.z * gridDim.y + blockIdx.y;
    long row = band * blockDim.y + threadIdx.y;
    int first_word = blockIdx.x * WORDS_A_WARP, lane = threadIdx.x;
    if (row >= rows)
        return;
    int values[2 * WORDS_A_WARP];
#pragma unroll
    for (int i = 0; i < 2 * WORDS_A_WARP; i++) {
        long col = 64L * first_word + 32 * i + lane;
        values[i] = col < cols ? m[row * cols + col] : 0;
    }
    Word mine = 0;
#pragma unroll
    for (int i = 0; i < WORDS_A_WARP; i++) {
        Word low = __ballot_sync(0xffffffff, values[2 * i]);
        Word high = __ballot_sync(0xffffffff, values[2 * i + 1]);
        mine = lane == i ? high << 32 | low : mine;
    }
    if (lane < WORDS_A_WARP && first_word + lane < pitch)
        bits[row * pitch + first_word + lane] = mine;
}

// Where the search stands. It lives on the GPU, so that the host need
// not wait for any step.
struct Search {
    int side;    // of the squares that the current bits mark
    int limit;   // no square is larger
    int flipped; // the current bits are in the spare array
    int found;   // this step found a square of the side that it tried
};

__device__ int side_to_try(Search search) {
    return min(2 * search.side, (search.side + search.limit + 1) / 2);
}

// Where the search stands once `steps` steps are done.
__device__ Search search_after(const Search *history, int steps,
                               int limit) {
    if (steps == 0)
        return {1, limit, false};
    Search last = history[steps - 1];
    if (last.found)
        return {side_to_try(last), last.limit, !last.flipped};
    return {last.side, max(last.side, side_to_try(last) - 1),
            last.flipped};
}

// The words of the rows in which a square of this side can start. No
// others are kept up to date.
__device__ int words_for(int side, int rows, int pitch) {
    return (rows - side + 1) * pitch;
}

// The 64 bits that start d bits into word i.
__device__ Word bits_at(const Word *__restrict__ bits, int words, int i,
                        int d) {
    i += d >> 6;
    Word low = i < words ? bits[i] : 0;
    Word high = i + 1 < words ? bits[i + 1] : 0;
    return low >> (d & 63) | high << 1 << (63 - (d & 63));
}

// From the corners of the squares of one side, those of side + d. True
// if this thread found any.
__device__ bool grow(const Word *__restrict__ from,
                     Word *__restrict__ to, int rows, int pitch,
                     int side, int d) {
    int words = words_for(side, rows, pitch);
    int end = words_for(side + d, rows, pitch);
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    Word any = 0;
    for (int i = first; i < end; i += gridDim.x * blockDim.x) {
        int below = i + d * pitch;
        Word corners = from[i];
        if (corners)
            corners &= from[below] & bits_at(from, words, i, d) &
                       bits_at(from, words, below, d);
        to[i] = corners;
        any |= corners;
    }
    return any != 0;
}

// One step of the search. Once the side is known, the steps that are
// left do nothing.
__global__ void maxsquare_grow(Word *bits, Word *spare, int rows,
                               int pitch, Search *history, int step,
                               int limit) {
    Search search = search_after(history, step, limit);
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        history[step].side = search.side;
        history[step].limit = search.limit;
        history[step].flipped = search.flipped;
    }
    int d = side_to_try(search) - search.side;
    if (d == 0)
        return;
    Word *from = search.flipped ? spare : bits;
    Word *to = search.flipped ? bits : spare;
    bool found = grow(from, to, rows, pitch, search.side, d);
    if (__syncthreads_or(found) && threadIdx.x == 0)
        atomicOr(&history[step].found, true);
}

// The search is over, and the first bit that is left is the answer.
__global__ void maxsquare_first(const Word *bits, const Word *spare,
                                int rows, int cols, int pitch,
                                const Search *history, int steps,
                                Square *best) {
    Search search = search_after(history, steps, 1);
    const Word *corners = search.flipped ? spare : bits;
    int words = words_for(search.side, rows, pitch);
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    while (i < words && corners[i] == 0)
        i += gridDim.x * blockDim.x;
    Square mine = 0;
    if (i < words) {
        long row = i / pitch;
        long col = i % pitch * 64 + __ffsll(corners[i]) - 1;
        mine = make_square(search.side, row * cols + col);
    }
    for (int distance = 16; distance > 0; distance /= 2)
        mine = max(mine, __shfl_xor_sync(0xffffffff, mine, distance));
    if (mine != 0 && threadIdx.x % 32 == 0)
        atomicMax(best, mine);
}
