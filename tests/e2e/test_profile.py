"""`profile` and counter(): against Nsight Compute's recorded counts, and by hand."""

import json

from harness import ROOT, ShellTest

CASES = sorted((ROOT / "tests/conformance/correct").iterdir())
# Where a count on PTX differs from the hardware's; tests/conformance/README.md says why.
UNLIKE_HARDWARE = {"whole_program", "recursion", "curand_xorwow", "cas_after_plain_read"}
UNLIKE_COUNTERS = {"matmul": "shared_load_requests"}


class RecordedCounters(ShellTest):
    def check_case(self, case):
        lines = (case / "case.warp").read_text().splitlines()
        script = "\n".join(line + "; profile" if "<<<" in line else line for line in lines)
        profiles = self.json(script, cwd=case).of("profile")
        recorded = json.loads((case / "expected.json").read_text())["counters"]
        for profile, expected in zip(profiles, recorded, strict=True):
            expected.pop(UNLIKE_COUNTERS.get(case.name), None)
            self.assertEqual({name: profile["counters"][name] for name in expected}, expected)


for each in CASES:
    if each.name not in UNLIKE_HARDWARE:
        setattr(RecordedCounters, f"test_{each.name}", lambda self, c=each: self.check_case(c))

KERNELS = """
__global__ void strided(const float *in, float *out, int stride) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = in[i * stride];
    out[i] = value;
}
__global__ void uneven(int *out) {
    for (int k = 0; k < threadIdx.x % 4; k++) atomicAdd(out, 1);
}
__global__ void either(const float *a, const float *b, float *out) {
    const float *from = threadIdx.x % 2 ? a : b;
    out[threadIdx.x] = from[threadIdx.x / 2];
}
"""


class Profile(ShellTest):
    def launch(self, text):
        return self.kernel(KERNELS) + "A = iota(2048); B = zeros(64)\n" + text

    def test_lines_have_their_own_counts(self):
        profile = self.json(self.launch("strided<<<1, 64>>>(A, B, 32); profile")).of("profile")[0]
        by_line = {line["line"]: line["counters"] for line in profile["lines"]}
        self.assertEqual(by_line[3]["global_load_sectors"], 64)
        self.assertEqual(by_line[3]["global_load_fewest_sectors"], 8)
        self.assertEqual(by_line[4]["global_store_sectors"], 8)
        self.assertEqual(by_line[4]["global_load_sectors"], 0)
        self.assertRegex(profile["advice"], "^Line 3 reads 32 sectors .* where 4 would")

    def test_a_coalesced_kernel_gets_no_advice(self):
        text = self.script(self.launch("strided<<<1, 64>>>(A, B, 1); profile")).out
        self.assertIn("No line wastes much", text)

    def test_one_request_may_span_two_matrices(self):
        script = "C = iota(16); either<<<1, 32>>>(A, C, B)\n"
        script += '[counter("global_load_requests") counter("global_load_sectors")]'
        self.assertEqual(self.value(self.launch(script)), [1, 4])

    def test_a_short_block_leaves_lanes_idle(self):
        script = 'strided<<<1, 8>>>(A, B, 1); counter("idle_lanes") / counter("instructions")'
        self.assertEqual(self.value(self.launch(script)), 24)

    def test_divergence(self):
        script = 'N = zeros(1, int); uneven<<<1, 32>>>(N); counter("divergent_branches") > 0'
        self.assertEqual(self.value(self.launch(script)), 1)

    def test_a_mistyped_counter(self):
        script = self.launch('strided<<<1, 8>>>(A, B, 1); counter("global_load_sector")')
        self.refused(script, "name", "global_load_sectors")

    def test_counter_needs_a_launch(self):
        self.refused('counter("barriers")', "usage", "launched")


WIDE_KERNEL = """
template <class T> __global__ void through(const int *indices, const T *in, T *out) {
    __shared__ T staged[1024];
    int i = indices[threadIdx.x];
    if (i >= 0) staged[i] = in[i];
    __syncthreads();
    if (i >= 0) out[i] = staged[i];
}
template __global__ void through(const int *, const float *, float *);
template __global__ void through(const int *, const double *, double *);
template __global__ void through(const int *, const float4 *, float4 *);
"""


class WideAccesses(ShellTest):
    def test_recorded_patterns(self):
        patterns = json.loads((ROOT / "tests/conformance/wide_accesses.json").read_text())
        names = ["shared_load_conflicts", "shared_store_conflicts"]
        names += ["global_load_sectors", "global_store_sectors"]
        for kind, element in (("float", "float"), ("double", "double"), ("float4", "float")):
            script = self.kernel(WIDE_KERNEL) + f"set checks off; A = zeros(4096, {element}); B = A"
            for pattern in patterns:
                script += f"\nthrough<{kind}><<<1, 32>>>(int({pattern['indices']}), A, B); profile"
            counted = [event["counters"] for event in self.json(script).of("profile")]
            self.assertEqual(
                [[counters[name] for name in names] for counters in counted],
                [pattern[kind] for pattern in patterns],
            )
