# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the tests of network namespaces share.

iproute2=/usr/bin/rdma
pod_uid=0a1b2c3d-1111-2222-3333-444455556666

# The mode can be set only while the host's is the only namespace.
set_mode() { $iproute2 system set netns "$1" 2>/dev/null; }
on_host() { [ -e "/sys/class/infiniband/$1" ]; }
is_apart() { [[ ! /proc/$1/ns/net -ef /proc/1/ns/net ]]; }

# give SLOT NAME: moves a device and its netdev from the host, as a CNI plugin does.
give() {
	must ip link set "lab$1p1" netns "$2" name "net$1"
	must $iproute2 dev set "mlx5_$1" netns "$2"
}

# hold SLOT: moves them into a namespace that only the process $holder has.
hold() {
	unshare -n sleep infinity &
	holder=$!
	await is_apart $holder
	must ip netns attach passing $holder
	give "$1" passing
	must ip netns del passing
}

# make_pod PID: the process becomes one of the pod ml/trainer. /var/log must be writable.
make_pod() {
	mkdir -p "/var/log/pods/ml_trainer_$pod_uid" "/sys/fs/cgroup/kubepods/pod$pod_uid"
	echo "$1" >"/sys/fs/cgroup/kubepods/pod$pod_uid/cgroup.procs"
}

# series COUNTER DEVICE: the namespace and the value of a link's counter, in the metrics in $out.
series() {
	# shellcheck disable=SC2154
	sed -n "/^rdma_$1_total{.*device=\"$2\"/s/.*[{,]netns=\"\([^\"]*\)\".*} /\1 /p" <<<"$out"
}
