# SPDX-License-Identifier: GPL-2.0-or-later
build/tools/alert_rules: $(ARCHIVE)
alert_rules_LIBS = -lm
