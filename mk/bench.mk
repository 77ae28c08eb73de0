#   make bench       time the simulator beside Oclgrind; SHARE=4 gives it a sixteenth of each grid

.PHONY: bench
bench: $(BUILD)/warpsh
	python3 tests/bench/simulator.py $< --share $(or $(SHARE),1)
