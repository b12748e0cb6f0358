# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Functions for scripts in the guest. Starting a process there is slow, so most start none.

# labctl WORDS...: one command to the devices. Prints its answer, and leaves it in LAB_REPLY.
labctl() {
	local IFS=$'\t' status=0
	LAB_REPLY='labhca is not loaded, or this is not root'
	if [ -w /proc/labhca ]; then
		{
			printf '%s\n' "$*" >&3 2>/dev/null || status=1
			IFS= read -r LAB_REPLY <&3 || true
		} 3<>/proc/labhca || status=1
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

lab_modprobe() {
	# Older kernels' Soft-RoCE asks for this one at run time. Newer ones do not have it.
	[[ " $* " != *' rdma_rxe '* ]] || /usr/sbin/modprobe -d "$LAB_KERNEL" -q crc32_generic || true
	/usr/sbin/modprobe -d "$LAB_KERNEL" -a "$@"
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

export -f labctl inject lab_modprobe lab_sleep lab_release lab_signal_holder holdqp_more \
	holdqp_fewer lab_wire udpsink_ready
