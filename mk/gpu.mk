# The GPU back end: CUDA's runtime, linked statically so that warpsh starts where there is no toolkit.
#   make test-gpu   run the tests that need a real GPU; ONLY=pattern picks some

$(BUILD)/repl/gpu/%.o: BASE_FLAGS += -isystem $(CUDA_INCLUDE)
LIBS += -L$(CUDA_LIB) -lcudart_static -ldl -lrt -lpthread
