// What the rungs of the largest square share: a square packed into one
// number, so that atomicMax keeps the largest, and of equally large
// ones the first in row order. 0 stands for no square.
#pragma once

using Square = unsigned long long;

constexpr int CORNER_BITS = 44;
constexpr Square CORNER_MASK = (1ull << CORNER_BITS) - 1;

// `corner` is the flat index of the top-left element.
__device__ inline Square make_square(int side, long corner) {
    return side == 0
               ? 0
               : (Square)side << CORNER_BITS | (CORNER_MASK - corner);
}

__device__ inline int side_of(Square square) {
    return square >> CORNER_BITS;
}

__device__ inline long corner_of(Square square) {
    return square == 0 ? 0 : CORNER_MASK - (square & CORNER_MASK);
}
