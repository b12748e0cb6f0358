# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Unpacks packages of any Debian suite into ./root, and leaves the host's apt state as it is.

apt_options=()

# absent REASON: ends the script with the status that makes tests count as skipped.
absent() {
	echo "$*" >&2
	exit 77
}

# The address of the Debian archive that the host's apt uses.
host_mirror() {
	# shellcheck disable=SC2016 # apt fills in the field
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' | sed -n 1p
}

# use_suites SUITE...: from here on apt knows these suites only, and keeps its lists in ./apt.
# The host's proxies and credentials still apply, and so does the check of signatures.
# Packages are for amd64, unless $architecture names another.
use_suites() {
	local mirror suite
	mirror=$(host_mirror)
	if [ -z "$mirror" ]; then
		echo "apt has no lists from a Debian mirror: run 'apt-get update' on Debian" >&2
		exit 1
	fi
	mkdir -p apt/lists/partial apt/cache apt/none
	for suite; do
		echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
	done >apt/sources.list
	cat >apt/config <<-CONFIG
		Dir::Etc::SourceList "$PWD/apt/sources.list";
		Dir::Etc::SourceParts "$PWD/apt/none";
		Dir::Etc::Preferences "$PWD/apt/none/preferences";
		Dir::Etc::PreferencesParts "$PWD/apt/none";
		Dir::State::Lists "$PWD/apt/lists";
		Dir::State::Status "/dev/null";
		Dir::Cache "$PWD/apt/cache";
		APT::Default-Release "";
		APT::Architecture "${architecture:-amd64}";
		APT::Architectures { "${architecture:-amd64}"; };
		Acquire::Languages "none";
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
	CONFIG
	apt_options=(-c "$PWD/apt/config")
	LC_ALL=C apt-get "${apt_options[@]}" --error-on=any update >apt/log 2>&1 && return
	cat apt/log >&2
	# A suite that has left the archive is absent. Any other failure, as of the network, is an error.
	! grep -qE '^ +(404|410) ' apt/log || absent "the Debian mirror no longer has $*"
	exit 1
}

# depends PACKAGE REGEX: its dependencies that match.
depends() {
	apt-cache "${apt_options[@]}" depends "$1" |
		awk -v want="$2" '$1 ~ /Depends:/ && $2 ~ want { print $2 }'
}

unpack() {
	local deb
	apt-get "${apt_options[@]}" download "$@"
	for deb in *.deb; do dpkg-deb -x "$deb" root; done
	rm ./*.deb
}

# make_runnable PROGRAM...: those that need a newer C library than the host's get their own suite's.
make_runnable() {
	local program libraries=$PWD/root/usr/lib/x86_64-linux-gnu
	for program; do
		[[ $(LC_ALL=C ldd "$program" 2>&1) = *'not found'* ]] || continue
		[ -e "$libraries/libc.so.6" ] || unpack libc6
		patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$program"
		patchelf --force-rpath --set-rpath "$libraries" "$program"
	done
}
