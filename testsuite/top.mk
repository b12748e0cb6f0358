# SPDX-License-Identifier: GPL-2.0-or-later
TOP_TEST = $(BUILD)/testsuite/unit/top_test
$(TOP_TEST): $(call objects,$(filter-out %/main.c,$(wildcard rdma/top/*.c)))
$(TOP_TEST): private LIBS += $(top_LIBS)
