#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# passes: 6.12
# module: devs=2 ports=1
# When Slurm's health check drains a node, with stand-ins for the controller and the log.
. testsuite/tap.sh

mkdir /tmp/bin /tmp/default
must mount --bind /tmp/default /etc/default
cat >/tmp/bin/scontrol <<'END'
#!/bin/sh
[ ! -e /tmp/away ] || { echo 'Unable to contact slurm controller' && exit 1; }
[ "$1" != update ] || echo "$4" >/tmp/drained
END
# shellcheck disable=SC2016
printf '#!/bin/sh\necho "$4" >>/tmp/said\n' >/tmp/bin/logger
chmod +x /tmp/bin/*

# health NAME 'DRAINED:LOGGED' SETTING...: one run, and a pattern for its reason and its log.
health() {
	# shellcheck disable=SC2016
	printf '%s\n' 'PATH=/tmp/bin:$PATH' "RDMASTAT=$(command -v rdmastat)" \
		'CHECK="$CHECK duration 0.1"' "${@:3}" >/etc/default/rdmastat-slurm
	: >/tmp/drained
	: >/tmp/said
	run packaging/slurm/health-check
	like "$1" "$status:$out$err:$(</tmp/drained):$(</tmp/said)" "0::$2"
}
booting=LINK_GRACE=99999 later=LINK_GRACE=0

must labctl link mlx5_0/1 down
must labctl link mlx5_1/1 init
health 'links that are still coming up drain nothing' ':not draining until*RDMA CRITICAL*' \
	$booting EXPECT=links=2
health 'until the grace is over' 'reason=RDMA CRITICAL*:drained *' $later EXPECT=links=2
health 'a grace that is no number' ':no verdict: LINK_GRACE*' LINK_GRACE=5m
must labctl link mlx5_0/1 up
must labctl link mlx5_1/1 up
rm /run/rdmastat-slurm.state
health 'a healthy node is left in silence' : $later EXPECT=links=2
works 'and its outage is forgotten' test ! -e /run/rdmastat-slurm.state.outage

must labctl add mlx5_0/1 hw packet_seq_err 100000000
health "a job's retries are only logged" ':RDMA WARNING*packet_seq_err*' $later
health 'and only once' : $later

must labctl add mlx5_0/1 pma link_downed 1
health "so is one drop that is over, as at a switch's restart" ':RDMA WARNING*mlx5_0/1*came back*' $later

must labctl add mlx5_1/1 pma link_downed 3
: >/tmp/away
health 'a controller that does not answer' ':cannot drain*Unable to contact*' $later
rm /tmp/away
health 'is told of the flaps when it is back, even soon after boot' \
	'reason=RDMA CRITICAL*mlx5_1/1*:drained *' $booting
finish
