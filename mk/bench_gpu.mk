#   make bench-gpu   time the top rungs beside cuBLAS, cuRAND and CUB; needs a GPU and a full toolkit
# To use a build/ that was made on another machine, add `-o build/toolkit.mk -o build/warpsh`.

.PHONY: bench-gpu
bench-gpu: $(BUILD)/warpsh
	python3 tests/bench/gpu.py --warpsh $(BUILD)/warpsh --nvcc '$(NVCC)'
