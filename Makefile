# SPDX-License-Identifier: GPL-2.0-or-later
# Honours PREFIX, DESTDIR, CC, CFLAGS, CPPFLAGS, LDFLAGS and V=1.

VERSION = 0.3.0

# These work before the libraries are there. With "deps" first, the other goals wait for it.
UNCONFIGURED = deps clean distclean dist deb rpm
ifneq ($(filter deps,$(MAKECMDGOALS)),)
LATER = $(filter-out deps,$(MAKECMDGOALS))
.PHONY: deps $(LATER)
deps:
	testsuite/deps
	$(if $(LATER),$(MAKE) $(LATER))
$(LATER): deps ; @:
else

# A build for another machine has a configuration of its own.
CONFIG = config.mk
ifneq ($(filter-out $(UNCONFIGURED),$(or $(MAKECMDGOALS),all)),)
include $(CONFIG)
endif

# Other builds of the same sources set these two.
BUILD = build/release
BIN = rdma

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes -Wvla -Wformat=2 \
	-Wno-format-nonliteral -Wno-missing-field-initializers
ALL_CPPFLAGS = -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DDEFAULT_LAYOUT=$(DEFAULT_LAYOUT) \
	-Iinclude -iquote rdma $(mnl_CFLAGS) $(bsd_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(CFLAGS) $(EXTRA_CFLAGS)
# Without --exclude-libs, a function of ours would replace a library's of the same name, as
# nl_close() would libnl's.
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -Wl,--as-needed,--exclude-libs=librdmastat.a
LIBS = $(mnl_LIBS) $(bsd_LIBS)

ifeq ($(V),1)
say =
else ifneq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
say = @
else
say = @echo '  $(1)	$@';
endif

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
# Everything but main(), so that companions and tests can link what they need of it.
ARCHIVE = $(BUILD)/librdmastat.a
# Recordings need libraries of their own, so only the companions that read them link this.
RECORDING_SOURCES = $(wildcard lib/recording/*.c)
RECORDING = $(if $(record_LIBS),$(call objects,$(RECORDING_SOURCES)))
COMPANIONS := $(foreach name,$(COMPANIONS),$(if $(wildcard rdma/$(name)/*.c),$(name)))
PROGRAMS = $(BIN)/rdma $(BIN)/rdmastat $(COMPANIONS:%=$(BIN)/rdmastat-%)

.PHONY: all clean distclean
.SECONDARY:
.DELETE_ON_ERROR:
.DEFAULT_GOAL = all
all: $(PROGRAMS)

config.mk:
	./configure

$(BUILD)/%.o: %.c $(CONFIG) Makefile
	@mkdir -p $(@D)
	$(call say,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(ARCHIVE): $(call objects,$(filter-out $(RECORDING_SOURCES),$(wildcard lib/*/*.c \
		rdma/output/*.c rdma/metrics/*.c rdma/cli/*.c rdma/cmd/*.c)))
	$(call say,AR) rm -f $@ && $(AR) rcs $@ $^

$(BIN)/rdma: $(BUILD)/rdma/main.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(call say,LD) $(LINK) -o $@ $^ $(LIBS)

$(BIN)/rdmastat: | $(BIN)/rdma
	$(call say,LN) ln -sf rdma $@

# A companion is a folder of rdma/, with a library of its own.
define companion
$(BUILD)/rdma/$(1)/%.o: ALL_CPPFLAGS += $$($(1)_CFLAGS)
$(BIN)/rdmastat-$(1): $(call objects,$(wildcard rdma/$(1)/*.c)) $(ARCHIVE)
	@mkdir -p $$(@D)
	$$(call say,LD) $$(LINK) -o $$@ $$(filter %.o,$$^) $$(ARCHIVE) $$($(1)_LIBS) \
		$$(record_LIBS) $$(LIBS)
endef
$(foreach name,$(COMPANIONS),$(eval $(call companion,$(name))))

$(BUILD)/lib/recording/%.o: ALL_CPPFLAGS += $(record_CFLAGS)
$(addprefix $(BIN)/rdmastat-,$(filter record top serve fleet,$(COMPANIONS))): $(RECORDING)

clean:
	rm -rf build rdma/rdma rdma/rdmastat rdma/rdmastat-*

distclean: clean
	rm -f config.mk

include $(wildcard packaging/*.mk testsuite/*.mk)
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
endif
