# SPDX-License-Identifier: GPL-2.0-or-later
# make install and uninstall.

BINDIR = $(PREFIX)/bin
# The program looks for its companions at ../libexec/rdmastat from itself.
LIBEXECDIR = $(BINDIR)/../libexec/rdmastat
MANDIR = $(PREFIX)/share/man/man8
BASHDIR = $(PREFIX)/share/bash-completion/completions
ZSHDIR = $(PREFIX)/share/zsh/site-functions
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

.PHONY: install uninstall
install: all
	install -D -m 755 $(BIN)/rdma '$(DESTDIR)$(BINDIR)/rdmastat'
	$(if $(COMPANIONS),install -D -m 755 -t '$(DESTDIR)$(LIBEXECDIR)' $(COMPANIONS:%=$(BIN)/rdmastat-%))
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)' $(MANUALS)
	install -D -m 644 packaging/completion.bash '$(DESTDIR)$(BASHDIR)/rdmastat'
	install -D -m 644 packaging/completion.zsh '$(DESTDIR)$(ZSHDIR)/_rdmastat'
ifneq ($(RDMA_LINK),)
	@$(call link_rdma,$(DESTDIR)$(BINDIR))
	@$(call link_rdma,$(DESTDIR)$(BASHDIR))
endif

uninstall:
	@$(call unlink_rdma,$(DESTDIR)$(BINDIR))
	@$(call unlink_rdma,$(DESTDIR)$(BASHDIR))
	rm -rf '$(DESTDIR)$(LIBEXECDIR)'
	rm -f '$(DESTDIR)$(BINDIR)/rdmastat' $(MANUALS:man/%='$(DESTDIR)$(MANDIR)/%') \
		'$(DESTDIR)$(BASHDIR)/rdmastat' '$(DESTDIR)$(ZSHDIR)/_rdmastat'
