# SPDX-License-Identifier: GPL-2.0-or-later
# make install, uninstall, dist, deb and rpm.

BINDIR = $(PREFIX)/bin
# The program looks for its companions at ../libexec/rdmastat from itself.
LIBEXECDIR = $(BINDIR)/../libexec/rdmastat
MANDIR = $(PREFIX)/share/man
BASHDIR = $(PREFIX)/share/bash-completion/completions
ZSHDIR = $(PREFIX)/share/zsh/site-functions
UNITDIR = $(PREFIX)/lib/systemd/system
SYSUSERSDIR = $(PREFIX)/lib/sysusers.d
DATADIR = $(PREFIX)/share/rdmastat
# Only an installation for the whole system writes to /etc. Before systemd 240, udev reads no rules
# below /usr/local.
SYSCONFDIR = $(if $(filter /usr /usr/local,$(PREFIX:/=)),,$(PREFIX))/etc
UDEVDIR = $(if $(filter /usr/local,$(PREFIX:/=)),/etc,$(PREFIX)/lib)/udev/rules.d
SETUP = $(DESTDIR)$(SYSCONFDIR)/rdmastat/setup

RULES = $(wildcard packaging/*.rules)
ALL_UNITS = $(wildcard $(addprefix packaging/,*.service.in *.socket *.socket.in))
# A unit is left out with the companion that it runs.
units_of = $(if $(filter $(1),$(COMPANIONS)),,packaging/rdmastat-$(2).%)
UNITS = $(filter-out $(call units_of,serve,export) $(call units_of,record,record) \
	$(call units_of,follow,follow),$(ALL_UNITS))
# Examples and drop-ins, which do nothing until the administrator puts them in place.
DATA = packaging/alerts.yml $(wildcard $(addprefix packaging/,*.json *.conf *.conf.in slurm/*))
installed_name = $(patsubst packaging/%,%,$(1:.in=))

# The name "rdma" may be iproute2's, so it is only ever taken where it is free, and given back
# only where it is our link. "RDMA_LINK=" leaves it alone.
RDMA_LINK = yes
is_ours = [ "$$(readlink '$(1)/rdma')" = rdmastat ]
link_rdma = if $(call is_ours,$(1)); then :; \
	elif [ -e '$(1)/rdma' ] || [ -L '$(1)/rdma' ]; then \
		echo "$(1)/rdma belongs to another package and stays; use the name rdmastat"; \
	else ln -s rdmastat '$(1)/rdma'; fi
unlink_rdma = if $(call is_ours,$(1)); then rm '$(1)/rdma'; fi

# install_text FILE FOLDER: fills in the paths, and keeps a script executable.
define install_text
sed 's|@BINDIR@|$(BINDIR)|g; s|@SYSCONFDIR@|$(SYSCONFDIR)|g; s|@DATADIR@|$(DATADIR)|g' $(1) | \
	install -D -m $(shell [ -x $(1) ] && echo 755 || echo 644) /dev/stdin \
	'$(DESTDIR)$(2)/$(call installed_name,$(1))'

endef

.PHONY: install uninstall dist deb rpm
install: all
	install -D -m 755 $(BIN)/rdma '$(DESTDIR)$(BINDIR)/rdmastat'
	$(if $(COMPANIONS),install -D -m 755 -t '$(DESTDIR)$(LIBEXECDIR)' $(COMPANIONS:%=$(BIN)/rdmastat-%))
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man5' man/*.5
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man8' $(shell find man -name '*.8' -type f)
	cp -P --remove-destination -t '$(DESTDIR)$(MANDIR)/man8' $(shell find man -name '*.8' -type l)
	install -D -m 644 packaging/completion.bash '$(DESTDIR)$(BASHDIR)/rdmastat'
	install -D -m 644 packaging/completion.zsh '$(DESTDIR)$(ZSHDIR)/_rdmastat'
	$(foreach name,$(DATA),$(call install_text,$(name),$(DATADIR)))
	$(foreach name,$(UNITS),$(call install_text,$(name),$(UNITDIR)))
	install -D -m 644 -t '$(DESTDIR)$(UDEVDIR)' $(RULES)
	[ -e '$(SETUP)' ] || [ -L '$(SETUP)' ] || install -D -m 644 packaging/setup '$(SETUP)'
ifneq ($(filter record serve,$(COMPANIONS)),)
	install -D -m 644 packaging/rdmastat.sysusers '$(DESTDIR)$(SYSUSERSDIR)/rdmastat.conf'
endif
ifneq ($(RDMA_LINK),)
	@$(call link_rdma,$(DESTDIR)$(BINDIR))
	@$(call link_rdma,$(DESTDIR)$(BASHDIR))
endif

uninstall:
	@$(call unlink_rdma,$(DESTDIR)$(BINDIR))
	@$(call unlink_rdma,$(DESTDIR)$(BASHDIR))
	rm -rf '$(DESTDIR)$(LIBEXECDIR)' '$(DESTDIR)$(DATADIR)'
	rm -f '$(DESTDIR)$(BINDIR)/rdmastat' \
		$(foreach page,$(wildcard man/*.[58]),'$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(page)))/$(notdir $(page))') \
		'$(DESTDIR)$(BASHDIR)/rdmastat' '$(DESTDIR)$(ZSHDIR)/_rdmastat' \
		$(foreach name,$(ALL_UNITS),'$(DESTDIR)$(UNITDIR)/$(call installed_name,$(name))') \
		$(RULES:packaging/%='$(DESTDIR)$(UDEVDIR)/%') '$(DESTDIR)$(SYSUSERSDIR)/rdmastat.conf'
	if cmp -s packaging/setup '$(SETUP)'; then \
		rm '$(SETUP)' && rmdir --ignore-fail-on-non-empty '$(DESTDIR)$(SYSCONFDIR)/rdmastat'; fi

DIST = rdmastat-$(VERSION)
# In a checkout, what git tracks; elsewhere, everything but what make and configure write.
list_sources = $(if $(wildcard .git),git ls-files -z,find . \( -path ./build -o -path ./config.mk \
	-o -path ./rdma/rdma -o -path './rdma/rdmastat*' \) -prune -o ! -type d -printf '%P\0')

dist:
	@mkdir -p build
	$(list_sources) >build/$(DIST).files
	LC_ALL=C sort -z build/$(DIST).files | tar -czf build/$(DIST).tar.gz --owner=0 --group=0 \
		--numeric-owner --mode=go-w --transform='s,^,$(DIST)/,S' --null -T -
	@rm build/$(DIST).files
	@echo 'wrote build/$(DIST).tar.gz'

# From the tarball, with Debian's compiler flags and none of this make's.
deb: dist
	rm -rf build/deb
	mkdir build/deb
	tar -xzf build/$(DIST).tar.gz -C build/deb
	cp -R packaging/debian build/deb/$(DIST)/
	cd build/deb/$(DIST) && env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS dpkg-buildpackage -b -us -uc
	cp build/deb/rdmastat_$(VERSION)_*.deb build/
	@echo wrote build/rdmastat_$(VERSION)_*.deb

# From the tarball too. Where rpm did not install the system, it cannot see the build's libraries.
# LIBCBOR names a release tarball of libcbor, to use in place of libcbor-devel.
RPMFLAGS =
LIBCBOR =
rpm: dist
	rm -rf build/rpm
	$(if $(LIBCBOR),cp '$(LIBCBOR)' build/libcbor.tar.gz)
	env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS rpmbuild -bb --define '_topdir $(CURDIR)/build/rpm' \
		--define '_sourcedir $(CURDIR)/build' $(if $(wildcard /etc/debian_version),--nodeps) \
		$(if $(LIBCBOR),--with libcbor_source) $(RPMFLAGS) packaging/rdmastat.spec
	cp build/rpm/RPMS/*/rdmastat-$(VERSION)-*.rpm build/
	@echo wrote build/rdmastat-$(VERSION)-*.rpm
