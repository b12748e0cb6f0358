#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# when: release
# The tarball, the Debian package and its upgrade, the RPM, the static file, and "make install" from
# a clone, each used with no build tree left.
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
# dpkg_in ROOT ARGS...
dpkg_in() {
	mkdir -p "$1/var/lib/dpkg" "$1/etc/default"
	PATH=$PATH:/usr/sbin:/sbin dpkg --root="$1" --log="$top/dpkg.log" --path-include='*' \
		--force-depends,not-root,script-chrootless "${@:2}"
}
files_in() { (cd "$1" && find . -path ./var -prune -o ! -type d -printf '/%P\n' | sort); }
enabled_in() { find "$1/etc" -path '*.wants/*' -xtype l -printf '%P\n'; }

wanted=(/usr/bin/rdmastat /usr/lib/rdmastat/bin/rdma /usr/share/bash-completion/completions/rdmastat
	/usr/lib/sysusers.d/rdmastat.conf /etc/rdmastat/setup)
for file in rdma/*/main.c; do wanted+=("/usr/libexec/rdmastat/rdmastat-$(basename "${file%/*}")"); done
for file in man/*.[58]; do wanted+=("/usr/share/man/man${file##*.}/${file#man/}"); done
for file in packaging/{alerts.yml,dashboard.json,netns.conf,slurm/*}; do
	wanted+=("/usr/share/rdmastat/${file#packaging/}")
done
units=()
for file in packaging/*.{service.in,socket}; do units+=("$(basename "$file" .in)"); done
wanted+=("${units[@]/#//usr/lib/systemd/system/}" /usr/lib/udev/rules.d/90-rdmastat-setup.rules)
# lacking_in ROOT FILE...: prints the wanted files, and these, that it lacks.
lacking_in() {
	files_in "$1" | sed 's|^/lib/|/usr/lib/|; s|\.gz$||' | sort | comm -13 - <(printf '%s\n' "${wanted[@]}" "${@:2}" | sort)
}

run dpkg_in "$root" -i "$deb"
is 'dpkg installs it' "$status" 0
installed=$(files_in "$root")
is 'it has the programs, manuals, completions, units and examples' \
	"$(lacking_in "$root" /usr/share/zsh/vendor-completions/_rdmastat)" ''
is 'no unit is enabled' "$(enabled_in "$root")" ''
is 'and only those that read are restarted' \
	"$(grep -h 'deb-systemd-invoke' "$root"/var/lib/dpkg/info/rdmastat.p*inst | grep -o 'rdmastat-[a-z.]*' | sort -u | xargs)" \
	'rdmastat-export.service rdmastat-record.service'
is "it has none of iproute2's files" "$(dpkg -L iproute2 | sort | comm -12 - <(echo "$installed"))" ''
is 'and takes the name rdma only in its own folder' \
	"$(grep -E '/_?rdma([-.][^/]*)?$' <<<"$installed")" /usr/lib/rdmastat/bin/rdma
for name in rdmastat-export rdmastat-record; do
	unit=$(grep "/$name\.service$" <<<"$installed")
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

must cp -r testsuite/upgrade "$top/old"
must make -C "$top/old" -f debian/rules binary
old=$top/upgraded
must dpkg_in "$old" -i "$top"/rdmastat_0.1.0_*.deb
must systemctl --root="$old" enable rdmastat-export
echo 'ARGS="listen [::]:9999"' >"$old/etc/default/rdmastat-export"
run dpkg_in "$old" -i "$deb"
like 'it upgrades 0.1.0' "$status:$out" "0:*rdmastat ($version) over (0.1.0)*"
is "and keeps the exporter's settings" "$(<"$old/etc/default/rdmastat-export")" 'ARGS="listen [::]:9999"'
is 'which stays enabled, alone' "$(enabled_in "$old")" systemd/system/multi-user.target.wants/rdmastat-export.service
echo 'set link all optional-counters all' >"$old/etc/rdmastat/setup"
must dpkg_in "$old" -i "$deb"
is 'the next upgrade keeps an edited setup file' "$(<"$old/etc/rdmastat/setup")" 'set link all optional-counters all'

# No Debian has libcbor.a, and Debian 12 has no libmnl.a either. Debian 13's links there too.
fetch_for_static() (
	. testsuite/lab/archive.sh
	mkdir "$top/fetched" && cd "$top/fetched" || exit
	architecture=$(dpkg --print-architecture) use_suites trixie
	unpack libmnl-dev && cp root/usr/lib/*/libmnl.a . || exit
	sed -i 's/^deb /deb-src /' apt/sources.list
	apt-get "${apt_options[@]}" update && apt-get "${apt_options[@]}" source --download-only libcbor
)
must fetch_for_static
libcbor=("$top"/fetched/libcbor_*.orig.tar.gz)

run make -C "$top/source" rpm LIBCBOR="${libcbor[0]}" RPMFLAGS="--define 'optflags -O0'"
is 'the RPM builds' "$status" 0
rpm=("$top/source/build/rdmastat-$version-1"*.rpm)
mkdir "$top/rpm"
rpm2cpio "${rpm[0]}" | cpio -id --quiet -D "$top/rpm"
is 'with the same files' "$(lacking_in "$top/rpm" /usr/share/zsh/site-functions/_rdmastat)" ''
like 'keeps an edited setup file' "$(rpm -qp --qf '[%{filenames} %{fileflags:fflags}\n]' "${rpm[0]}")" \
	$'*/etc/rdmastat/setup cn\n*'
run rpm -qpR "${rpm[0]}"
is 'and needs libbsd, but has libcbor inside' "$(grep -oE '^lib(bsd|cbor)' <<<"$out" | sort -u)" libbsd
# Later releases of glibc gave these older functions new versions.
is 'and no function that came after glibc 2.28, which Enterprise Linux 8 has' \
	"$(nm -Du "$top"/rpm/usr/{bin,libexec/rdmastat}/* | grep -oP '\S+(?=@GLIBC_2\.(29|[3-9][0-9]))' |
		grep -vE '^(__.*|pthread_.*|sem_.*|[fl]?stat(at)?)$' | sort -u)" ''
is 'its reader gives the same answer' \
	"$("$top/rpm/usr/bin/rdmastat" -j report read testsuite/recordings/version1.rdmastat)" \
	"$(rdmastat -j report read testsuite/recordings/version1.rdmastat)"

must packaging/build-libcbor "${libcbor[0]}" "$top/libcbor"
must env -C "$top/source" PKG_CONFIG_PATH="$top/libcbor/lib/pkgconfig" ./configure
LIBRARY_PATH=$top/fetched run make -C "$top/source" -j"$(nproc)" CFLAGS=-O0 static
unlike 'the static file links, with every companion' "$status:$out" '@([1-9]*|*is left out*)'
must install -D "$top/source/build/static/rdmastat" "$top/static/rdmastat"
is 'it judges a fleet as the ordinary build does' \
	"$("$top/static/rdmastat" fleet read testsuite/recordings)" "$(rdmastat fleet read testsuite/recordings)"
run "$top/static/rdmastat" fleet prometheus http://127.0.0.1:1
like 'and says that it cannot ask Prometheus' "$status:$out$err" '3:*this static build cannot ask Prometheus*'

programs=("deb=$root/usr/bin" "rpm=$top/rpm/usr/bin" "static=$top/static")
if [ -e .git ]; then
	must git clone -q "file://$PWD" "$top/clone"
	run make -C "$top/clone" -j"$(nproc)" CFLAGS=-O0 PREFIX="$top/local" install
	is 'a clone installs with make install' "$status" 0
	like 'its unit names its own program' "$(<"$top/local/lib/systemd/system/rdmastat-export.service")" \
		"*ExecStart=$top/local/bin/rdmastat export*"
	prints 'and it finds its companions' '*mlx5_0/1*' \
		"$top/local/bin/rdma" statistic report read testsuite/recordings/version1.rdmastat
else
	skip 'a clone installs with make install' 'this is no git checkout'
fi
rm -rf "$top/source" "$top/clone"

run testsuite/lab/run -m devs=2 -p build/tools -t 900 testsuite/main-job "${programs[@]}"
while IFS= read -r line; do
	case $line in
	'ok '*) pass "${line#* - }" ;;
	'not ok '*) echo "not ok $((++tap_count)) - ${line#* - }" ;;
	1..*) ;;
	*) echo "#   $line" ;;
	esac
done <<<"$out"
like 'the lab ran them to the end' "$status:$out" $'0:*\n1..[1-9]*'

finish
