/* CUDA's three-part size or index, and its flat form, in which x runs fastest. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t x, y, z;
} Dim3;

static inline uint64_t dim3_count(Dim3 size) {
    return (uint64_t)size.x * size.y * size.z;
}

static inline uint64_t dim3_flatten(Dim3 index, Dim3 size) {
    return ((uint64_t)index.z * size.y + index.y) * size.x + index.x;
}

static inline Dim3 dim3_unflatten(uint64_t flat, Dim3 size) {
    return (Dim3){(uint32_t)(flat % size.x), (uint32_t)(flat / size.x % size.y),
                  (uint32_t)(flat / size.x / size.y)};
}
