# Puts kernels/ and lessons/ into the binary, with both builds of each built-in kernel file. The
# flags are those of repl/compile/nvcc.c.

NVCC ?= nvcc
SHIMS := $(wildcard repl/compile/include/*.h)
EMBEDDED_FOLDERS := $(shell find $(wildcard kernels lessons) -type d)
EMBEDDED_FILES := $(sort $(shell find $(wildcard kernels lessons) -type f ! -name '.*' ! -name '*~'))
EMBEDDED_PTX := $(foreach build,checked optimised, \
                          $(patsubst %,$(BUILD)/%.$(build).ptx,$(sort $(wildcard kernels/*.cu))))
OBJECTS += $(BUILD)/embedded.o

define compile_ptx
	$(call say,nvcc,$< $(1))
	mkdir -p $(@D)
	$(NVCC) -ptx -arch=compute_75 $(1) -Irepl/compile/include $< -o $@
endef

$(BUILD)/kernels/%.checked.ptx: kernels/% $(wildcard kernels/*.cuh) $(SHIMS)
	$(call compile_ptx,-G)

$(BUILD)/kernels/%.optimised.ptx: kernels/% $(wildcard kernels/*.cuh) $(SHIMS)
	$(call compile_ptx,-lineinfo)

$(BUILD)/embedded.c: mk/embed.sh $(EMBEDDED_FOLDERS) $(EMBEDDED_FILES) $(EMBEDDED_PTX) $(SHIMS)
	mk/embed.sh '$(NVCC)' '$(BUILD)' '$(EMBEDDED_FILES)' '$(SHIMS)' >$@

$(BUILD)/embedded.o: $(BUILD)/embedded.c repl/compile/embedded.h repl/compile/builtin.h
	$(call say,embed,kernels/ lessons/)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@
