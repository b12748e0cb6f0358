#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What the commands print for saved recordings. Each file testsuite/pinned/COMMAND/FORMAT is a
# transcript: a line "$ ...", which runs in pinned/recordings, then its stdout, its stderr after
# "stderr: ", and its exit status unless that is 0.
#
#   pinned.t [COMMAND...]              compares
#   pinned.t rewrite COMMAND...        runs the "$" lines again and saves what they print now
#
# Release 0.2.0 wrote the recordings and check.state; none is made again. A commit that rewrites a
# transcript says what changed, and why.
. testsuite/tap.sh

export TZ=UTC LC_ALL=C.UTF-8
unset COLUMNS LINES
pinned=$PWD/testsuite/pinned
version=$(sed -n 's/^VERSION = //p' Makefile)
cd "$pinned/recordings" || exit

replay() {
	local line
	while IFS= read -r line; do
		echo "$line"
		eval "${line#'$ '}" 2>"$tap_scratch/err" </dev/null || echo "[exit $?]"
		[ ! -s "$tap_scratch/err" ] || sed 's/^/stderr: /' "$tap_scratch/err"
	done < <(grep -a '^\$ ' "$1") |
		sed "s/version=\"$version\"/version=\"VERSION\"/; s/^\(rdma_scrape_duration_seconds\) [0-9.]*$/\1 SECONDS/"
}

# One JSON key on each line, so that a difference can be read.
unfold() { sed '/^\[{/s/,"/,\n"/g' "$1"; }

rewrites=''
[ "${1-}" != rewrite ] || { rewrites=${2:?name the commands to rewrite} && shift; }
(($#)) || set -- watch qp-watch check report export fleet
for command; do
	for file in "$pinned/$command"/*; do
		replay "$file" >"$tap_scratch/now"
		[ ! "$rewrites" ] || cp "$tap_scratch/now" "$file"
		if [ -s "$file" ] && cmp -s "$file" "$tap_scratch/now"; then
			pass "${file#"$pinned/"}"
		else
			fail "${file#"$pinned/"}" \
				"$(diff -aU1 -F '^\$ ' <(unfold "$file") <(unfold "$tap_scratch/now") | head -n 80)"
		fi
	done
done
finish
