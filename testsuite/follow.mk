# SPDX-License-Identifier: GPL-2.0-or-later
# follow_test's model of a device takes the place of the functions that it names in FAKE().
$(BUILD)/testsuite/unit/follow_test: private LIBS += \
	$(shell sed -n 's/^FAKE(\(.*\));$$/-Wl,--wrap=\1/p' testsuite/unit/follow_test.c)
