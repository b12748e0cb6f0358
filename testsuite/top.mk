# SPDX-License-Identifier: GPL-2.0-or-later
# These files of top use no curses.
$(BUILD)/testsuite/unit/top_test: $(call objects,rdma/top/entry.c rdma/top/trail.c)
