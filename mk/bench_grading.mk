# `make bench-grading` times `warpsh grade` on a class of 120.

.PHONY: bench-grading
bench-grading: $(BUILD)/warpsh
	python3 tests/bench/grading.py --warpsh $<
