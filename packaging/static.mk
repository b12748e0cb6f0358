# SPDX-License-Identifier: GPL-2.0-or-later
# make static: the ordinary build's objects, linked into one file that needs no library.

STATIC = build/static
STATIC_OBJECTS = $(call objects,packaging/static/main.c) $(RECORDING)
companion_objects = $(call objects,$(patsubst rdma/fleet/http.c,packaging/static/no_http.c,\
	$(wildcard rdma/$(1)/*.c)))
fleet_STATIC_LIBS = -ljson-c

.PHONY: static
static: $(STATIC)/rdmastat

$(STATIC)/rdmastat: packaging/static/link $(BUILD)/rdma/main.o $(STATIC_OBJECTS) \
		$(foreach name,$(COMPANIONS),$(call companion_objects,$(name))) $(ARCHIVE)
	@mkdir -p $(@D)
	$(call say,LD) CC='$(CC)' LINK='$(LINK)' ARCHIVE=$(ARCHIVE) OBJECTS='$(STATIC_OBJECTS)' \
		LIBS='$(record_STATIC_LIBS) $(mnl_STATIC_LIBS) $(bsd_STATIC_LIBS)' \
		$< $@ rdma $(BUILD)/rdma/main.o '' $(foreach name,$(COMPANIONS),$(name) \
		'$(call companion_objects,$(name))' '$($(name)_STATIC_LIBS)')
