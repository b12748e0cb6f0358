# SPDX-License-Identifier: GPL-2.0-or-later
# For Enterprise Linux 8 and 9, with EPEL and PowerTools or CRB enabled. "make rpm" builds it.

# For a release without libcbor-devel: compiles the library from its tarball, and links it in.
%bcond_with libcbor_source

Name:           rdmastat
Version:        0.3.0
Release:        1%{?dist}
Summary:        RDMA counters by link, queue pair, process and flow
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
%if %{with libcbor_source}
Source1:        libcbor.tar.gz
Provides:       bundled(libcbor)
BuildRequires:  cmake
BuildRequires:  gcc-c++
%else
BuildRequires:  pkgconfig(libcbor)
%endif

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(json-c)
BuildRequires:  pkgconfig(libbsd)
BuildRequires:  pkgconfig(libcurl)
BuildRequires:  pkgconfig(libevent) >= 2.1
BuildRequires:  pkgconfig(libibverbs)
BuildRequires:  pkgconfig(libmnl)
BuildRequires:  pkgconfig(libzstd) >= 1.4
BuildRequires:  pkgconfig(ncursesw)
BuildRequires:  pkgconfig(zlib)

%global units %{_prefix}/lib/systemd/system

%description
rdmastat does what iproute2's "rdma statistic" does, with the same commands
and output. It also binds counters to whole processes, shows rates, explains
what a counter means, counts Ethernet flows in the NIC, exports Prometheus
metrics, records readings to replay them later, and names the job, peer or
host behind errors.

It installs beside iproute. To call it as "rdma", put /usr/lib/rdmastat/bin
first on PATH.

%prep
%setup -q

%build
%set_build_flags
%if %{with libcbor_source}
packaging/build-libcbor %{SOURCE1} build/libcbor
export PKG_CONFIG_PATH="$PWD/build/libcbor/lib/pkgconfig"
%endif
./configure --prefix=%{_prefix}
%make_build V=1

%install
%set_build_flags
%make_install RDMA_LINK=
mkdir -p %{buildroot}%{_prefix}/lib/rdmastat/bin
ln -s ../../../bin/rdmastat %{buildroot}%{_prefix}/lib/rdmastat/bin/rdma

# Opening a port, writing to the disk or changing a device is the administrator's decision, so no
# preset is applied. An upgrade restarts only the units that read, and only if they run.
%post
systemd-sysusers rdmastat.conf >/dev/null 2>&1 || :
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || :
fi

%preun
if [ "$1" = 0 ]; then
	for unit in %{units}/rdmastat-*.socket %{units}/rdmastat-*.service; do
		systemctl --no-reload disable "${unit##*/}" >/dev/null 2>&1 || :
		[ ! -d /run/systemd/system ] || systemctl stop "${unit##*/}" >/dev/null 2>&1 || :
	done
fi

%postun
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || :
	[ "$1" = 0 ] || systemctl try-restart rdmastat-export.service rdmastat-record.service || :
fi

%files
%license COPYING
%if %{with libcbor_source}
%license build/libcbor/LICENSE.libcbor
%endif
%doc README* docs/*.md
%dir %{_sysconfdir}/rdmastat
%config(noreplace) %{_sysconfdir}/rdmastat/setup
%{_bindir}/rdmastat
%{_prefix}/libexec/rdmastat
%{_prefix}/lib/rdmastat
%{_prefix}/lib/sysusers.d/rdmastat.conf
%{_prefix}/lib/udev/rules.d/*-rdmastat-*.rules
%{units}/rdmastat-*
%{_datadir}/rdmastat
%{_datadir}/bash-completion/completions/rdmastat
%{_datadir}/zsh/site-functions/_rdmastat
%{_mandir}/man?/rdmastat*

%changelog
* Thu Dec 31 2026 rdmastat maintainers <maintainers@rdmastat.example> - 0.3.0-1
- Name the cause of a fault. CHANGELOG.md has the upgrade steps.

* Fri Dec 25 2026 rdmastat maintainers <maintainers@rdmastat.example> - 0.2.0-1
- First release as an RPM.
