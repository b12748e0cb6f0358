# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Measures commands beside their floor and iproute2, and prints the rows of a Markdown table.
set -euo pipefail

# The programs start from memory, since the guest's view of the host's files is slow.
mkdir -p /tmp/bin
cp "$(command -v rdma)" /tmp/bin/rdma
cp /usr/bin/rdma /tmp/bin/iproute2
cp "$(command -v floor)" /tmp/bin/floor
ours=/tmp/bin/rdma
# The installed iproute2 and, if the lab has it, a current one.
peers=(/tmp/bin/iproute2)
[ -z "$LAB_NEW_RDMA" ] || { cp "$LAB_NEW_RDMA" /tmp/bin/iproute2-new && peers+=(/tmp/bin/iproute2-new); }
peer_names=''
for peer in "${peers[@]}"; do
	version=$("$peer" -V)
	peer_names+=",iproute2 ${version##*-}"
done

# peer_commands COMMAND...: leaves in $commands measure's words for running it once with each peer,
# whose path takes the place of every IPROUTE2.
peer_commands() {
	local peer
	commands=()
	(($#)) || return 0
	for peer in "${peers[@]}"; do commands+=(:: "${@//IPROUTE2/$peer}"); done
}

devices() { rmmod labhca && insmod "$LAB_KO" "$@"; }

heading() {
	printf '\n%s\n\n' "$1"
	echo '| Work | Program | ms | × floor | System calls | Firmware reads | QP queries | MADs | Peak KiB |'
	echo '| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |'
}

# rows WORK ROUNDS RESET 'OUR WORDS' [IPROUTE2'S COMMAND...]. CLOCK=2 takes CPU time, not wall time.
rows() {
	local words commands
	read -ra words <<<"$4"
	peer_commands "${@:5}"
	measure "$2" "$3" "$ours" "${words[@]}" :: /tmp/bin/floor /tmp/recording "${commands[@]}" \
		>/tmp/measured
	awk -v work="$1" -v clock="${CLOCK:-1}" -v shell="${5:-}" -v peers="$peer_names" '
		BEGIN { split("rdmastat,floor" peers, names, ",") }
		{
			if (NR >= 3 && shell == "bash") $5 = $9 = "-"
			printf "| %s | %s | %.1f | %.2f | %s | %d | %d | %d | %s |\n", NR == 1 ? work : "",
				names[NR], $clock / 1000, $(clock + 2) / 1000, $5, $6, $7, $8, $9
		}' /tmp/measured
}

# same WORK ROUNDS 'WORDS': a read that iproute2 spells as we do.
same() {
	local words
	read -ra words <<<"$3"
	rows "$1" "$2" '' "$3" IPROUTE2 "${words[@]}"
}
