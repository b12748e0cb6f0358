# SPDX-License-Identifier: GPL-2.0-or-later
# The tests of the rules that need the code of "report" and of the state file.
$(addprefix $(BUILD)/testsuite/unit/,state_test agree_test): \
	$(call objects,$(filter-out %/main.c,$(wildcard rdma/record/*.c)))
