// Times NVIDIA's libraries on the work that `make bench-gpu` gives the top rungs. Prints one line
// for each: the work's name, a tab, and the median time in milliseconds.
//
// The method is that of warpsh's `bench`: a CUDA graph of the work, replayed between two events.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cublas_v2.h>
#include <curand.h>

using Key = unsigned long long;

constexpr std::chrono::milliseconds WARM_UP{30};
constexpr int RUNS = 51;
static const cudaStream_t STREAM = cudaStreamPerThread;

// Zero is success in the runtime, cuBLAS and cuRAND alike.
#define CHECK(call) check((call), #call)

static void check(int status, const char *call) {
    if (status == 0) return;
    fprintf(stderr, "peers: %s failed with status %d\n", call, status);
    exit(2);
}

template <typename T> struct DeviceArray {
    T *data;
    size_t bytes;
    explicit DeviceArray(size_t count) : bytes(count * sizeof(T)) {
        CHECK(cudaMalloc(&data, bytes));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() {
        cudaFree(data);
    }
};

template <typename Work> static cudaGraphExec_t capture(Work work) {
    work(); // a library may allocate on its first call, which a capture forbids
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamBeginCapture(STREAM, cudaStreamCaptureModeGlobal));
    work();
    CHECK(cudaStreamEndCapture(STREAM, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph, 0));
    CHECK(cudaGraphDestroy(graph));
    return runnable;
}

static float time_once(cudaGraphExec_t graph) {
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    CHECK(cudaEventRecord(start, STREAM));
    CHECK(cudaGraphLaunch(graph, STREAM));
    CHECK(cudaEventRecord(stop, STREAM));
    CHECK(cudaEventSynchronize(stop));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    return milliseconds;
}

// `restore` puts the inputs back before each run of `work`, outside the timing.
template <typename Restore, typename Work>
static void report(const char *name, Restore restore, Work work) {
    restore();
    cudaGraphExec_t graph = capture(work);
    auto warm = std::chrono::steady_clock::now() + WARM_UP;
    std::vector<float> times;
    while (times.size() < RUNS) {
        restore();
        float time = time_once(graph);
        if (std::chrono::steady_clock::now() > warm) times.push_back(time);
    }
    std::sort(times.begin(), times.end());
    printf("%s\t%.5f\n", name, times[RUNS / 2]);
    CHECK(cudaGraphExecDestroy(graph));
}

template <typename Work> static void report(const char *name, Work work) {
    report(
        name, [] {}, work);
}

static void time_cublas(curandGenerator_t generator) {
    constexpr int side = 8192;
    constexpr float one = 1, zero = 0;
    DeviceArray<float> a(side * side), b(side * side), c(side * side);
    CHECK(curandGenerateUniform(generator, a.data, side * side));
    CHECK(curandGenerateUniform(generator, b.data, side * side));
    cublasHandle_t blas;
    CHECK(cublasCreate(&blas));
    CHECK(cublasSetStream(blas, STREAM));
    // cuBLAS is column-major: to it, our rows x cols result is cols x rows.
    auto transpose = [&](int rows, int cols) {
        CHECK(cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, a.data, cols, &zero,
                          c.data, rows, c.data, rows));
    };
    report("cublasSgeam add", [&] {
        CHECK(cublasSgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, &one, a.data, side, &one,
                          b.data, side, c.data, side));
    });
    report("cublasSgeam transpose", [&] { transpose(side, side); });
    report("cublasSgeam ragged", [&] { transpose(side - 1, side + 1); });
    CHECK(cublasDestroy(blas));
}

static void time_curand(curandGenerator_t generator) {
    constexpr size_t count = 8192 * 8192;
    DeviceArray<double> out(count);
    report("cuRAND Philox",
           [&] { CHECK(curandGenerateUniformDouble(generator, out.data, count)); });
}

struct Less {
    __device__ bool operator()(Key a, Key b) const {
        return a < b;
    }
};

// `sort` is called as CUB's are: first with no scratch memory, to learn how much it needs.
template <typename Restore, typename Sort>
static void time_sort(const char *kind, int log2_count, Restore restore, Sort sort) {
    char name[32];
    snprintf(name, sizeof name, "CUB %s 2^%d", kind, log2_count);
    size_t bytes = 0;
    CHECK(sort(nullptr, bytes));
    DeviceArray<char> scratch(bytes);
    report(name, restore, [&] { CHECK(sort(scratch.data, bytes)); });
}

static void time_cub(curandGenerator_t generator, int log2_count) {
    int count = 1 << log2_count;
    DeviceArray<Key> unsorted(count), keys(count), sorted(count);
    CHECK(curandGenerate(generator, (unsigned *)unsorted.data, 2 * count));
    auto restore = [&] {
        CHECK(cudaMemcpyAsync(keys.data, unsorted.data, keys.bytes, cudaMemcpyDeviceToDevice,
                              STREAM));
    };
    time_sort("merge", log2_count, restore, [&](void *scratch, size_t &bytes) {
        return cub::DeviceMergeSort::SortKeys(scratch, bytes, keys.data, count, Less(), STREAM);
    });
    time_sort("radix", log2_count, restore, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys.data, sorted.data, count, 0, 64,
                                              STREAM);
    });
}

// Reads every word, and stores only what keeps the compiler from dropping the loads.
__global__ void read_all(const uint4 *words, size_t count, unsigned *sink) {
    unsigned mixed = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        mixed ^= words[i].x ^ words[i].y ^ words[i].z ^ words[i].w;
    if (mixed == 1) *sink = mixed;
}

static void time_one_read(curandGenerator_t generator) {
    constexpr size_t count = 10000 * 10000;
    DeviceArray<unsigned> words(count), sink(1);
    CHECK(curandGenerate(generator, words.data, count));
    report("one read", [&] {
        read_all<<<count / 4 / 1024, 256, 0, STREAM>>>((const uint4 *)words.data, count / 4,
                                                       sink.data);
    });
}

int main() {
    curandGenerator_t generator;
    CHECK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    CHECK(curandSetStream(generator, STREAM));
    time_cublas(generator);
    time_curand(generator);
    for (int log2_count : {24, 16, 12}) time_cub(generator, log2_count);
    time_one_read(generator);
    CHECK(curandDestroyGenerator(generator));
}
