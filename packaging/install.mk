# SPDX-License-Identifier: GPL-2.0-or-later
# make install, uninstall, dist and deb.

BINDIR = $(PREFIX)/bin
# The program looks for its companions at ../libexec/rdmastat from itself.
LIBEXECDIR = $(BINDIR)/../libexec/rdmastat
MANDIR = $(PREFIX)/share/man/man8
BASHDIR = $(PREFIX)/share/bash-completion/completions
ZSHDIR = $(PREFIX)/share/zsh/site-functions
UNITDIR = $(PREFIX)/lib/systemd/system
SYSUSERSDIR = $(PREFIX)/lib/sysusers.d
DATADIR = $(PREFIX)/share/rdmastat
MANUALS = $(wildcard man/*.8)

# The name "rdma" may be iproute2's, so it is only ever taken where it is free, and given back
# only where it is our link. "RDMA_LINK=" leaves it alone.
RDMA_LINK = yes
is_ours = [ "$$(readlink '$(1)/rdma')" = rdmastat ]
link_rdma = if $(call is_ours,$(1)); then :; \
	elif [ -e '$(1)/rdma' ] || [ -L '$(1)/rdma' ]; then \
		echo "$(1)/rdma belongs to another package and stays; use the name rdmastat"; \
	else ln -s rdmastat '$(1)/rdma'; fi
unlink_rdma = if $(call is_ours,$(1)); then rm '$(1)/rdma'; fi

install_unit = sed 's|@BINDIR@|$(BINDIR)|' packaging/$(1).service.in | \
	install -D -m 644 /dev/stdin '$(DESTDIR)$(UNITDIR)/$(1).service'

.PHONY: install uninstall dist deb
install: all
	install -D -m 755 $(BIN)/rdma '$(DESTDIR)$(BINDIR)/rdmastat'
	$(if $(COMPANIONS),install -D -m 755 -t '$(DESTDIR)$(LIBEXECDIR)' $(COMPANIONS:%=$(BIN)/rdmastat-%))
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)' $(MANUALS)
	install -D -m 644 packaging/completion.bash '$(DESTDIR)$(BASHDIR)/rdmastat'
	install -D -m 644 packaging/completion.zsh '$(DESTDIR)$(ZSHDIR)/_rdmastat'
	install -D -m 644 -t '$(DESTDIR)$(DATADIR)' packaging/alerts.yml
ifneq ($(filter serve,$(COMPANIONS)),)
	$(call install_unit,rdmastat-export)
endif
ifneq ($(filter record,$(COMPANIONS)),)
	$(call install_unit,rdmastat-record)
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
	rm -f '$(DESTDIR)$(BINDIR)/rdmastat' $(MANUALS:man/%='$(DESTDIR)$(MANDIR)/%') \
		'$(DESTDIR)$(BASHDIR)/rdmastat' '$(DESTDIR)$(ZSHDIR)/_rdmastat' \
		'$(DESTDIR)$(UNITDIR)/rdmastat-export.service' \
		'$(DESTDIR)$(UNITDIR)/rdmastat-record.service' '$(DESTDIR)$(SYSUSERSDIR)/rdmastat.conf'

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
