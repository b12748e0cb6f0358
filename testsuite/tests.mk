# SPDX-License-Identifier: GPL-2.0-or-later
# The tests, fuzzers, benchmark and linters. testsuite/README.md describes them.

# One build serves the unit tests, the fuzzers and the lab, so it has libFuzzer's counters.
SANITIZE = -O1 -gline-tables-only -fno-omit-frame-pointer -fsanitize=address,undefined \
	-fno-sanitize-recover=all -fsanitize-coverage=inline-8bit-counters,pc-table
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard testsuite/unit/*_test.c))
# The scripted source, which any unit test may use.
UNIT_SHARED = $(call objects,testsuite/unit/script.c)
FUZZERS = $(patsubst %.c,$(BUILD)/%,$(wildcard testsuite/fuzz/*_fuzz.c))
# Programs that tests and the benchmark run in the lab.
TOOLS = $(patsubst testsuite/tools/%.c,build/tools/%,$(wildcard testsuite/tools/*.c))
FUZZ_SECONDS = 600

.PHONY: check check-release tools sanitized thread-sanitized units fuzzers fuzz bench demo lab \
	layers lint format

$(BUILD)/testsuite/unit/%_test: $(BUILD)/testsuite/unit/%_test.o $(UNIT_SHARED) $(RECORDING) \
		$(ARCHIVE)
	$(call say,LD) $(LINK) -o $@ $(filter %.o,$^) $(ARCHIVE) $(cmocka_LIBS) $(record_LIBS) $(LIBS)

$(BUILD)/testsuite/%.o: ALL_CPPFLAGS += $(record_CFLAGS)
$(filter $(BUILD)/testsuite/unit/report% $(BUILD)/testsuite/unit/record%,$(UNIT_TESTS)): \
	$(call objects,$(filter-out %/main.c,$(wildcard rdma/record/*.c)))

$(filter $(BUILD)/testsuite/unit/history%,$(UNIT_TESTS)): \
	$(call objects,testsuite/unit/history.c testsuite/unit/truth.c)

$(BUILD)/testsuite/fuzz/%_fuzz: $(BUILD)/testsuite/fuzz/%_fuzz.o $(RECORDING) $(ARCHIVE)
	$(call say,LD) $(LINK) -fsanitize=fuzzer -o $@ $^ $(record_LIBS) $(LIBS)

$(filter-out build/tools/generate,$(TOOLS)): build/tools/%: $(BUILD)/testsuite/tools/%.o
	@mkdir -p $(@D)
	$(call say,LD) $(LINK) -o $@ $^ $($*_LIBS) $(LIBS)

build/tools/generate: $(BUILD)/testsuite/tools/generate.o $(RECORDING) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call say,LD) $(LINK) -o $@ $^ $(record_LIBS) $(LIBS)

tools: $(TOOLS)
units: $(UNIT_TESTS)
fuzzers: $(FUZZERS)

sanitized:
	@$(MAKE) --no-print-directory BUILD=build/asan BIN=build/asan/bin CC=clang \
		CFLAGS='$(SANITIZE)' EXTRA_CFLAGS=-Werror all units fuzzers

thread-sanitized:
	@$(MAKE) --no-print-directory BUILD=build/tsan BIN=build/tsan/bin CC=gcc \
		CFLAGS='-O1 -g -fsanitize=thread' EXTRA_CFLAGS= all

check: all tools sanitized
	testsuite/run $(TESTS)

check-release: all tools sanitized thread-sanitized
	ANALYZE=1 $(MAKE) --no-print-directory lint
	testsuite/run -r $(TESTS)

fuzz: sanitized
	testsuite/fuzz/run -max_total_time=$(FUZZ_SECONDS)

bench: all tools
	testsuite/bench/run $(BENCHES)

demo: all
	testsuite/lab/run -s -p rdma -d mlx5 -m devs=3 testsuite/demo

lab: all
	testsuite/lab/run -p rdma -d mlx5 -m devs=3 -i

layers: all
	testsuite/layers $(BUILD)

lint: layers
	testsuite/lint $(ALL_CPPFLAGS) $(foreach name,$(COMPANIONS),$($(name)_CFLAGS))

format:
	find include lib rdma testsuite -name '*.[ch]' -exec clang-format -i {} +
