# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Measures commands beside their floor and iproute2, and prints the rows of a Markdown table.
set -euo pipefail

# The programs start from memory, since the guest's view of the host's files is slow.
mkdir -p /tmp/bin
cp "$(command -v rdma)" /tmp/bin/rdma
cp /usr/bin/rdma /tmp/bin/iproute2
cp "$(command -v floor)" /tmp/bin/floor
ours=/tmp/bin/rdma theirs=/tmp/bin/iproute2

devices() { rmmod labhca && insmod "$LAB_KO" "$@"; }

heading() {
	printf '\n%s\n\n' "$1"
	echo '| Work | Program | ms | × floor | System calls | Firmware reads | QP queries | MADs | Peak KiB |'
	echo '| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |'
}

# rows WORK ROUNDS RESET 'OUR WORDS' [IPROUTE2'S COMMAND...]. CLOCK=2 takes CPU time, not wall time.
rows() {
	local words peer=("${@:5}")
	read -ra words <<<"$4"
	measure "$2" "$3" "$ours" "${words[@]}" :: /tmp/bin/floor /tmp/recording \
		${peer:+:: "${peer[@]}"} >/tmp/measured
	awk -v work="$1" -v clock="${CLOCK:-1}" -v shell="${peer[0]:-}" '
		BEGIN { split("rdmastat floor iproute2", names) }
		{
			if (NR == 3 && shell == "bash") $5 = $9 = "-"
			printf "| %s | %s | %.1f | %.2f | %s | %d | %d | %d | %s |\n", NR == 1 ? work : "",
				names[NR], $clock / 1000, $(clock + 2) / 1000, $5, $6, $7, $8, $9
		}' /tmp/measured
}

# same WORK ROUNDS 'WORDS': a read that iproute2 spells as we do.
same() {
	local words
	read -ra words <<<"$3"
	rows "$1" "$2" '' "$3" "$theirs" "${words[@]}"
}
