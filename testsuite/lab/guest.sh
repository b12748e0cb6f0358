# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Functions for scripts in the guest. Starting a process there is slow, so most start none.

# labctl WORDS...: one command to the devices. Prints its answer, and leaves it in LAB_REPLY.
labctl() {
	local IFS=$'\t' status=0
	LAB_REPLY='labctl is not loaded, or this is not root'
	if [ -w /proc/labctl ]; then
		{
			printf '%s\n' "$*" >&3 2>/dev/null || status=1
			IFS= read -r LAB_REPLY <&3 || true
		} 3<>/proc/labctl || status=1
	else
		status=1
	fi
	if ((status)); then
		printf 'labctl: %s\n' "$LAB_REPLY" >&2
	elif [ -n "$LAB_REPLY" ]; then
		printf '%s\n' "$LAB_REPLY"
	fi
	return $status
}

# inject DEV QPN NAME AMOUNT, where a bare number N stands for mlx5_N.
inject() {
	case $1 in
	*[!0-9]*) labctl inject "$@" ;;
	*) labctl inject "mlx5_$1" "${@:2}" ;;
	esac
}

# lab_load labhca|mlx5 MODULE_ARGS...: fresh devices of that driver, in place of any that there are.
lab_load() {
	local module
	for module in labhca labfw; do
		[ ! -d /sys/module/$module ] || /usr/sbin/rmmod $module || return
	done
	export LAB_DRIVER=$1
	if [ "$1" = labhca ]; then /usr/sbin/insmod "$LAB_KO" "${@:2}"; else lab_load_mlx5 "${@:2}"; fi
}

lab_load_mlx5() {
	local module name card
	for module in "$LAB_GUEST"/mlx5/*.ko; do
		name=${module##*/[0-9][0-9]-} name=${name%.ko}
		[ -d "/sys/module/${name//-/_}" ] || /usr/sbin/insmod "$module" || return
	done
	/usr/sbin/insmod "$LAB_GUEST/labfw.ko" "$@" || return
	for ((card = 0; card < $(</sys/module/labfw/parameters/devs); card++)); do
		lab_card_up $card || return
	done
}

# lab_card_up N: gives an Ethernet card its addresses, and returns when QPs can connect.
lab_card_up() {
	local netdev commands card=/sys/class/infiniband/mlx5_$1
	for netdev in "$card"/device/net/eth*; do
		[ -e "$netdev" ] || continue
		# Without ARP every peer's address resolves, which a QP needs in order to reach RTR.
		commands="link set DEV arp off up
			address add 192.0.2.$(($1 + 1))/24 dev DEV
			address add 2001:db8::$(($1 + 1))/64 dev DEV nodad"
		ip -batch - <<<"${commands//DEV/${netdev##*/}}" || return
		# Each address has two GIDs, after the two of the link-local one.
		lab_await_file "$card/ports/1/gids/5" '*[1-9a-f]*' || return
	done
	lab_await_file "$card/ports/1/state" '4: ACTIVE'
}

# lab_await_file FILE PATTERN: waits, for a minute at most, until its first line matches.
lab_await_file() {
	local line tries=6000
	# shellcheck disable=SC2053
	until read -r line <"$1" || return; [[ $line == $2 ]]; do
		((--tries)) || return
		lab_sleep 0.01
	done
}

# lab_card_remove N, lab_card_add N: takes mlx5_N from its driver, and gives it back.
lab_card_remove() { printf '0001:%02x:00.0' $(($1 + 1)) >/sys/bus/pci/drivers/mlx5_core/unbind; }
lab_card_add() {
	printf '0001:%02x:00.0' $(($1 + 1)) >/sys/bus/pci/drivers/mlx5_core/bind && lab_card_up "$1"
}

# fw_tally [PATTERN]: sets $tally to the firmware commands since the last call, and $tally_list to
# their kinds. The pattern is matched against "DEV COMMAND".
fw_tally() {
	local dev name count
	tally=0 tally_list=''
	while read -r dev name count; do
		# shellcheck disable=SC2053
		[[ $count && "$dev $name" == ${1:-*} ]] || continue
		tally=$((tally + count)) tally_list+=" $name=$count"
	done <<<"$(</proc/labfw/tally)"
	labctl zero
}

# fw_count COMMAND...: runs it, and prints on stderr the firmware commands of all cards meanwhile.
fw_count() {
	local status=0 tally tally_list
	labctl zero
	"$@" || status=$?
	fw_tally '*'
	echo "$tally commands:$tally_list" >&2
	return $status
}

lab_modprobe() {
	# Older kernels' Soft-RoCE asks for this one at run time. Newer ones do not have it.
	[[ " $* " != *' rdma_rxe '* ]] || /usr/sbin/modprobe -d "$LAB_KERNEL" -q crc32_generic || true
	/usr/sbin/modprobe -d "$LAB_KERNEL" -a "$@"
}

# iproute2's dcb numbers its requests by the second, and takes the acknowledgement of its read for the
# answer to its write. So if a second ends between the two, it reports a write that worked as failed.
dcb() {
	local said
	said=$(command dcb "$@" 2>&1) || [ "$said" = 'Attribute write: Protocol error' ] ||
		{ echo "$said" >&2 && return 1; }
}

lab_sleep() { read -rt "$1" _ <>/run/never || true; }

# lab_release PID...: kills holders, and returns when the kernel has freed what they held.
lab_release() {
	local pid
	kill -KILL "$@" || return
	for pid; do
		while [ -e "/proc/$pid" ]; do lab_sleep 0.01; done
	done
}

# lab_signal_holder SIGNAL PID: returns when that holdqp has acted on the signal.
lab_signal_holder() {
	local before now
	read -r before <"/run/holdqp/$2" && kill "-$1" "$2" || return
	while read -r now <"/run/holdqp/$2" && [ "$now" = "$before" ]; do
		[ -e "/proc/$2" ] || return
		lab_sleep 0.01
	done
}

holdqp_more() { lab_signal_holder USR1 "$1"; }
holdqp_fewer() { lab_signal_holder USR2 "$1"; }

# lab_wire DEV/PORT [NAME]: a veth pair. What is sent on NAME, that port receives on NAME-rx.
lab_wire() {
	local tx=${2:-wire} rx=${2:-wire}-rx
	[ -d /sys/module/veth ] || lab_modprobe veth || return
	ip link add "$tx" address 02:00:00:ff:00:01 mtu 9000 type veth \
		peer name "$rx" address 02:00:00:ff:00:02 mtu 9000 || return
	# The sending end must say nothing of its own, or counts would not be exact.
	echo 1 >"/proc/sys/net/ipv6/conf/$tx/disable_ipv6"
	ip -batch - <<-COMMANDS && labctl attach "$1" "$rx"
		link set $tx arp off up
		link set $rx up
		address add 192.0.2.2/24 dev $rx
		address add 2001:db8::2/64 dev $rx nodad
	COMMANDS
}

# udpsink_ready PORT: waits, for 20 s at most, until a udpsink in the background listens.
udpsink_ready() {
	local pattern tries=2000
	printf -v pattern ': %032d:%04X ' 0 "$1"
	until [[ $(</proc/net/udp6) = *"$pattern"* ]]; do
		((--tries)) || return
		lab_sleep 0.01
	done
}

export -f labctl inject lab_load lab_load_mlx5 lab_card_up lab_await_file lab_card_remove \
	lab_card_add fw_tally fw_count lab_modprobe lab_sleep lab_release lab_signal_holder \
	holdqp_more holdqp_fewer lab_wire udpsink_ready dcb
