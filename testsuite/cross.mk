# SPDX-License-Identifier: GPL-2.0-or-later
# make check-cross [ARCHITECTURES=arm64]

.PHONY: check-cross
check-cross: all
	+testsuite/cross $(ARCHITECTURES)
