# SPDX-License-Identifier: GPL-2.0-or-later
# What the tests, the fuzzer and the benchmark of "fleet" link besides the usual.

WORLD = $(call objects,testsuite/unit/world.c)
FLEET_READERS = $(call objects,$(addprefix rdma/fleet/,lines.c watch_rows.c printed.c recordings.c))
FLEET_FUZZERS = $(addprefix $(BUILD)/testsuite/fuzz/,fleet_lines_fuzz fleet_answer_fuzz)

$(BUILD)/testsuite/unit/fleet_scenarios_test: $(WORLD)

build/tools/imagine: $(WORLD) $(RECORDING) $(ARCHIVE)
imagine_LIBS = $(record_LIBS)

$(FLEET_FUZZERS:=.o): ALL_CPPFLAGS += $(fleet_CFLAGS)
$(FLEET_FUZZERS): LIBS += $(ARCHIVE) $(fleet_LIBS)
$(FLEET_FUZZERS): $(FLEET_READERS) $(call objects,$(addprefix rdma/fleet/,print.c print_text.c \
	answer.c promql.c))

$(BUILD)/testsuite/tools/fleet_findings.o: ALL_CPPFLAGS += $(fleet_CFLAGS)
build/tools/fleet_findings: $(call objects,$(filter-out %/main.c,$(wildcard rdma/fleet/*.c))) \
	$(RECORDING) $(ARCHIVE)
fleet_findings_LIBS = $(fleet_LIBS) $(record_LIBS)
