# warpsh. `make run` opens the shell; `make test` runs the tests.

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra
BASE_FLAGS = -std=c11 -D_GNU_SOURCE -Irepl -ffp-contract=off $(WARNINGS)
LIBS = -lreadline -lncursesw -ljansson -lm

SOURCES := $(filter-out repl/main.c,$(wildcard repl/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))

.PHONY: all clean
.SECONDARY:
all: $(BUILD)/warpsh

# Each adds its own rules, and may add to OBJECTS and LIBS.
include $(wildcard mk/*.mk)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libwarpsh.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/libsupport.a: $(TEST_SUPPORT)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/warpsh: $(BUILD)/repl/main.o $(BUILD)/libwarpsh.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(BUILD)/libsupport.a $(BUILD)/libwarpsh.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBS) -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/repl $(BUILD)/tests -name '*.d' 2>/dev/null)
