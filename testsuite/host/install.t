#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# configure, make install and make uninstall.
. testsuite/tap.sh

unset MAKEFLAGS MAKELEVEL
root=$tap_scratch/root
files() { (cd "$root" && find . ! -type d | sort | xargs); }
staged() { make -s "$1" DESTDIR="$root" PREFIX=/usr; }

works 'install' staged install
is 'links rdma to rdmastat' "$(readlink "$root/usr/bin/rdma")" rdmastat
like 'with manual and completion' "$(files)" '*completions/rdma *completions/rdmastat *man8/rdmastat.8*'
prints 'finds its companions from there' '*5001*' "$root/usr/bin/rdma" statistic flow count udp dport 5001 dry-run
works 'the setup file changes nothing as shipped' rdmastat -batch "$root/etc/rdmastat/setup"
echo edited >"$root/etc/rdmastat/setup"
works 'install again' staged install
must staged uninstall
is 'an edited setup file stays, and nothing else' "$(files) $(<"$root/etc/rdmastat/setup")" './etc/rdmastat/setup edited'
rm "$root/etc/rdmastat/setup"
must staged install
works 'uninstall' staged uninstall
is 'leaves nothing' "$(files)" ''

echo theirs | tee "$root"/usr/{bin/rdma,share/bash-completion/completions/rdma} \
	"$root"/usr/share/man/man8/rdma{,-statistic}.8 >/dev/null
before=$(files)
prints "install beside iproute2's files" '*/usr/bin/rdma belongs to another package*' staged install
must staged uninstall
is 'neither removes them' "$(files)" "$before"
is 'nor changes them' "$(cd "$root" && find . ! -type d -exec cat {} + | sort -u)" theirs

tree=$tap_scratch/tree
mkdir -p "$tree"/{rdma,packaging,testsuite,pc}
cp -r configure Makefile include lib "$tree"
cp --parents rdma/*.c rdma/*/*.[ch] packaging/*.mk testsuite/*.mk "$tree"
refuses 'configure names a missing package' 'libmnl is missing; install libmnl-dev' \
	env -C "$tree" PKG_CONFIG_LIBDIR=pc ./configure
refuses 'and a bad layout' 'line or indented' env -C "$tree" ./configure --text-layout=wide
for module in libmnl libbsd libmd; do cp "$(pkg-config --path $module)" "$tree/pc"; done
prints 'without their libraries, companions are left out' '*"flow" will be left out*libibverbs-dev*' \
	env -C "$tree" PKG_CONFIG_LIBDIR=pc ./configure --text-layout=indented
works 'and the rest builds' make -s -C "$tree" CFLAGS=-O0
run testsuite/lab/run -m devs=1 -p "$tree/rdma" - <<<'rdma statistic counters "out_of_*"; rdma -o statistic counters "out_of_b*"'
is 'with the indented layout as its default' "$out" \
	$'link mlx5_0/1 \n    out_of_buffer 0 \n    out_of_sequence 0 \nlink mlx5_0/1 \\    out_of_buffer 0 '
finish
