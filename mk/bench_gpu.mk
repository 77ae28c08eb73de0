#   make bench-gpu   time the top rungs beside cuBLAS, cuRAND and CUB; needs a GPU and a full toolkit

.PHONY: bench-gpu
bench-gpu: gpu-build
	python3 tests/bench/gpu.py --warpsh $(BUILD)/warpsh --nvcc '$(NVCC)'
