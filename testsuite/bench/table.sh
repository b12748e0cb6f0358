# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Measures commands beside iproute2, and prints the rows of a Markdown table.
set -euo pipefail

# The programs start from memory, since the guest's view of the host's files is slow.
mkdir -p /tmp/bin
cp "$(command -v rdma)" /tmp/bin/rdma
cp /usr/bin/rdma /tmp/bin/iproute2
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

devices() { lab_load labhca "$@"; }

heading() {
	printf '\n%s\n\n' "$1"
	echo '| Work | Program | Firmware commands | ms | × the installed iproute2 | Peak KiB |'
	echo '| --- | --- | ---: | ---: | ---: | ---: |'
}

# rows WORK ROUNDS RESET 'OUR WORDS' [IPROUTE2'S COMMAND...]
rows() {
	local words commands
	read -ra words <<<"$4"
	peer_commands "${@:5}"
	measure "$2" "$3" "$ours" "${words[@]}" "${commands[@]}" |
		awk -v work="$1" -v peers="$peer_names" -v alone=$(($# < 5)) -v driver="$LAB_DRIVER" '
			BEGIN { split("rdmastat" peers, names, ",") }
			{
				printf "| %s | %s | %s | %.0f | %s | %d |\n", NR == 1 ? work : "", names[NR],
					driver == "mlx5" ? $5 : "-", $1 / 1000,
					alone ? "-" : sprintf("%.2f", $3 / 1000), $6
			}'
}

# same WORK ROUNDS 'WORDS': a read that iproute2 spells as we do.
same() {
	local words
	read -ra words <<<"$3"
	rows "$1" "$2" '' "$3" IPROUTE2 "${words[@]}"
}
