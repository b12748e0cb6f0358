# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Runs the rest of the script that sources it under a real systemd, with udev and the journal.
#
# systemd is process 1 of a pid namespace, in which /etc, /usr and /var can be written. It knows
# none of the host's units or udev rules: only the few below, and those in /usr/local and /etc.

systemd_prepare() {
	local folder target units=/run/lab-units
	lab_modprobe overlay
	mkdir -p /tmp/layers/{etc,usr,var}/{upper,work} $units/sockets.target.wants
	for folder in etc usr var; do
		mount -t overlay overlay "/$folder" \
			-o "lowerdir=/$folder,upperdir=/tmp/layers/$folder/upper,workdir=/tmp/layers/$folder/work"
	done
	cp /lib/systemd/system/systemd-{journald.service,journald.socket,udevd.service} \
		/lib/systemd/system/systemd-udevd-{control,kernel}.socket $units
	for folder in /{etc,lib}/{systemd/system,udev/rules.d}; do mount -t tmpfs empty "$folder"; done
	for target in sysinit basic sockets network shutdown; do
		printf '[Unit]\nDefaultDependencies=no\n' >$units/$target.target
	done
	printf '[Unit]\nWants=systemd-journald.service systemd-udevd.service sockets.target\n' \
		>$units/multi-user.target
	echo 0123456789abcdef0123456789abcdef >/etc/machine-id
}

systemd_is_up() { [ -S /run/udev/control ] && [ -L /run/systemd/units/invocation:systemd-udevd.service ]; }

if [ -z "${UNDER_SYSTEMD:-}" ]; then
	. testsuite/tap.sh
	systemd_prepare
	SYSTEMD_GENERATOR_PATH=/run/none SYSTEMD_ENVIRONMENT_GENERATOR_PATH=/run/none \
		SYSTEMD_UNIT_PATH=/etc/systemd/system:/run/systemd/system:/run/lab-units:/lib/systemd/system \
		unshare --pid --fork --mount-proc /lib/systemd/systemd --unit=multi-user.target \
		>/tmp/systemd.log 2>&1 &
	await systemd_is_up || { cat /tmp/systemd.log && exit 1; }
	read -r first <"/proc/$!/task/$!/children"
	UNDER_SYSTEMD=1 exec nsenter -t "$first" --pid --mount --wdns="$PWD" bash "$0" "$@"
fi
. testsuite/tap.sh
