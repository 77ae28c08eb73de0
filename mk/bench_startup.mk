#   make bench-startup   time the prompt, a small launch, `load` and Ctrl-C

.PHONY: bench-startup
bench-startup: $(BUILD)/warpsh
	python3 tests/bench/startup.py --warpsh $(BUILD)/warpsh
