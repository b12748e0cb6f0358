#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The tarball, the Debian package and "make install" from a clone, each used with no build tree left.
. testsuite/tap.sh

# The lab's guest has a /tmp of its own.
top=$(mktemp -d /var/tmp/rdmastat-package.XXXXXX)
trap 'rm -rf "$top"' EXIT
unset MAKEFLAGS MAKELEVEL MFLAGS
mkdir "$top/source" "$top/no-git"
printf '#!/bin/sh\necho "git was run" >&2\nexit 1\n' >"$top/no-git/git"
chmod +x "$top/no-git/git"

must make dist
version=$(sed -n 's/^VERSION = //p' Makefile)
files=$(tar -tzf "build/rdmastat-$version.tar.gz")
unlike 'the tarball has nothing that was built' "$files" '*@(/build/|config.mk|/.git/|/rdmastat-serve)*'
must tar -xzf "build/rdmastat-$version.tar.gz" -C "$top/source" --strip-components=1
PATH=$top/no-git:$PATH DEB_BUILD_OPTIONS=noautodbgsym run make -C "$top/source" deb
is 'it builds the package without git' "$status" 0
is 'and the same tarball again' "$(tar -tzf "$top/source/build/rdmastat-$version.tar.gz")" "$files"
deb=$top/rdmastat.deb
must cp "$top/source/build/rdmastat_${version}_"*.deb "$deb"

run lintian --allow-root --fail-on error "$deb"
is 'lintian reports no errors' "$status" 0

root=$top/root
mkdir -p "$root/var/lib/dpkg" "$root/etc"
PATH=$PATH:/usr/sbin:/sbin run dpkg --root="$root" --log="$top/dpkg.log" --path-include='*' \
	--force-depends,not-root,script-chrootless -i "$deb"
is 'dpkg installs it' "$status" 0
installed=$(cd "$root" && find . -path ./var -prune -o ! -type d -printf '/%P\n' | sort)
wanted=(/usr/bin/rdmastat /usr/lib/rdmastat/bin/rdma /usr/share/rdmastat/alerts.yml
	/usr/share/bash-completion/completions/rdmastat /usr/share/zsh/vendor-completions/_rdmastat)
for file in rdma/*/main.c; do wanted+=("/usr/libexec/rdmastat/rdmastat-$(basename "${file%/*}")"); done
for file in man/*.8; do wanted+=("/usr/share/man/man8/${file#man/}.gz"); done
is 'it has the programs, manuals, completions and rules' \
	"$(printf '%s\n' "${wanted[@]}" | sort | comm -23 - <(echo "$installed"))" ''
is "it has none of iproute2's files" "$(dpkg -L iproute2 | sort | comm -12 - <(echo "$installed"))" ''
is 'and takes the name rdma only in its own folder' \
	"$(grep -E '/_?rdma([-.][^/]*)?$' <<<"$installed")" /usr/lib/rdmastat/bin/rdma
like "and the recorder's user" "$installed" '*/usr/lib/sysusers.d/rdmastat.conf*'
for name in rdmastat-export rdmastat-record; do
	unit=$(grep "/$name\.service$" <<<"$installed")
	like "$name is there, and not enabled" "$unit" "?(/usr)/lib/systemd/system/$name.service"
	if ! command -v systemd-analyze >/dev/null; then
		skip 'systemd accepts the unit' 'systemd-analyze is missing'
		continue
	fi
	sed "s|=/usr/bin/|=$root/usr/bin/|" "$root$unit" >"$top/$name.service"
	run systemd-analyze verify --man=no "$top/$name.service"
	unlike 'systemd accepts the unit' "$status:$out$err" "@([1-9]*|*$name*)"
	run systemd-analyze security --offline=yes --threshold=20 "$top/$name.service"
	is 'and rates its exposure at 2 of 10 or less' "$status" 0
done

prefixes=("$root/usr")
if [ -e .git ]; then
	must git clone -q "file://$PWD" "$top/clone"
	run make -C "$top/clone" -j"$(nproc)" CFLAGS=-O0 PREFIX="$top/local" install
	is 'a clone installs with make install' "$status" 0
	like 'its unit names its own program' "$(<"$top/local/lib/systemd/system/rdmastat-export.service")" \
		"*ExecStart=$top/local/bin/rdmastat export*"
	prefixes+=("$top/local")
else
	skip 'a clone installs with make install' 'this is no git checkout'
fi
rm -rf "$top/source" "$top/clone"

cat >"$top/script" <<'SCRIPT'
lab_wire mlx5_0/1
for prefix; do
	pid=$(holdqp mlx5_1 1 rc 1 --name job)
	PATH=$prefix/lib/rdmastat/bin:$prefix/bin:$PATH
	{
		command -v rdma
		rdma statistic qp bind pid "$pid"
		lqpn=$(rdmastat -j qp show | jq '.[0].lqpn[0]')
		inject 1 "$lqpn" out_of_buffer 7
		rdmastat qp show counters out_of_buffer
		rdmastat export | grep '^rdma_process_out_of_buffer'
		rdmastat export listen :9879 2>/dev/null &
		curl -s --retry 60 --retry-delay 1 --retry-connrefused 127.0.0.1:9879/metrics |
			grep '^rdma_qp_out_of_buffer'
		kill $! && wait $!
		rdmastat -j flow count link mlx5_0/1 udp dport 5001 interval 0.1 >/tmp/flow &
		for _ in {1..600}; do [ -s /tmp/flow ] || lab_sleep 0.1; done
		sendframes wire 10 size=100
		kill -INT $! && wait $!
		tail -n 1 /tmp/flow
	} >"$OUT/${prefix##*/}" 2>&1
	rm /tmp/flow
	lab_release "$pid"
done
SCRIPT
OUT=$top/out run testsuite/lab/run -m devs=2 "$top/script" "${prefixes[@]}"
for prefix in "${prefixes[@]}"; do
	out=$(<"$top/out/${prefix##*/}")
	from=${prefix#"$top"/}
	like "$from: bind and show" "$out" "$prefix/*bin/rdma"$'\n''*link mlx5_1/1 cntn 4 *out_of_buffer 7*'
	like "$from: export" "$out" '*rdma_process_out_of_buffer_total{*comm="job"} 7*'
	like "$from: export listen" "$out" '*rdma_qp_out_of_buffer_total{*comm="job"} 7*'
	like "$from: flow count" "$out" '*"packets":10,"bytes":1000*'
done

finish
