# SPDX-License-Identifier: GPL-2.0-or-later
# The tests of the rules that need the code of "report" and of the state file.
$(addprefix $(BUILD)/testsuite/unit/,state_test agree_test causes_test): \
	$(call objects,$(filter-out %/main.c,$(wildcard rdma/record/*.c)))

# It also plays its histories through "top" and the readers of "fleet".
AGREE_TEST = $(BUILD)/testsuite/unit/agree_test
$(AGREE_TEST): $(call objects,$(filter-out %/main.c,$(wildcard rdma/top/*.c rdma/fleet/*.c)))
$(AGREE_TEST): private LIBS += $(top_LIBS) $(fleet_LIBS)
