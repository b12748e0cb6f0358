#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The server and top beside a device that hangs, and the server while ib_core is unloaded.
# passes: tsan
# module: devs=2 ports=1
. testsuite/kernel/export.sh
. testsuite/kernel/terminal.sh

export LC_ALL=C.UTF-8
fast='device="mlx5_0",port="1"' slow='device="mlx5_1",port="1"'

# The ids of the threads that sleep in a driver, which no signal wakes.
stuck_threads() { grep -ls '^State:.D' "/proc/$1/task/"*/status | cut -d/ -f5; }
is_stuck() { stuck=$(stuck_threads "$1") && [ -n "$stuck" ]; }
# still_stuck NAME PID: the query that is_stuck saw has not ended, so nothing waited for it.
still_stuck() { like "$1" "$(stuck_threads "$2")" "*${stuck:-none}*"; }

must labctl set mlx5_1/1 hw out_of_buffer 5
serve rdma statistic export listen :0 min-age 0
await shows "rdma_scrape_link_late{$slow} 0"

must labctl fault mlx5_1 stats-delay 20000
await shows "rdma_scrape_link_late{$slow} 1"
await is_stuck "$server"
has 'a late link is marked, and keeps its last values' "rdma_scrape_link_success{$slow} 0" \
	"rdma_out_of_buffer_total{$slow} 5"
like 'with their age' "$out" "*rdma_scrape_link_age_seconds{$slow} +([0-9.])[0-9]$N*"
must labctl add mlx5_0/1 hw out_of_buffer 3
await shows "rdma_out_of_buffer_total{$fast} 3"
has 'the other link is up to date' "rdma_scrape_link_success{$fast} 1" \
	"rdma_scrape_link_late{$fast} 0"
run scrape raw "$port" <<<$'GET /healthz HTTP/1.0\r\n\r'
like '/healthz answers' "$out" 'HTTP/1.0 200 OK*'
still_stuck 'all that while one query was running' "$server"
is 'the slow device is logged once' "$(grep -c mlx5_1 "$log")" 1

# The process itself can end only when the kernel lets go of its last thread.
is_closed() { [[ $(<"/proc/$server/stat") == *') Z '* ]]; }
kill "$server"
await is_closed
still_stuck 'SIGTERM does not wait for the query' "$server"
must labctl fault mlx5_1 clear
status=0
wait "$server" || status=$?
is 'and the status is 0' "$status:$(grep -c Sanitizer "$log")" 0:0

cat >/tmp/top <<'SCRIPT'
echo $$ >/tmp/pid
exec rdma statistic top interval 0.2 2>/tmp/top.log
SCRIPT
term new-session -d -x 100 -y 24 'exec dash -i' \; set status off
term send-keys 'sh /tmp/top; echo status $?' Enter
await on_screen "mlx5_1/1$REST 0$N"
read -r pid </tmp/pid
must labctl fault mlx5_1 stats-delay 20000
sees 'top shows the age of a slow link' "\* mlx5_1/1$REST slow, [0-9.]+s old"
await is_stuck "$pid"
must labctl add mlx5_0/1 hw out_of_buffer 7
sees 'the other link goes on' "! mlx5_0/1$REST 7 out_of_buffer"
term send-keys h
sees 'keys work' 'pause: nothing is read'
term send-keys C-c
has_left_screen() { [ "$(term display -p '#{alternate_on}')" = 0 ]; }
await has_left_screen
still_stuck 'Ctrl-C gives the terminal back while the query runs' "$pid"
must labctl fault mlx5_1 clear
sees 'and the status is 0' "status 0$N"
is 'with nothing on stderr' "$(</tmp/top.log)" ''
term kill-server

serve rdma statistic export listen :0 min-age 0
await shows mlx5_1
must rmmod labhca
must rmmod labctl ib_uverbs
unloads() { rmmod ib_core 2>/dev/null; }
# In place of modprobe, this notes which modules the kernel is asked for.
printf '#!/bin/sh\necho "$*" >>/tmp/modules\n' >/tmp/modprobe
chmod +x /tmp/modprobe
: >/tmp/modules
echo /tmp/modprobe >/proc/sys/kernel/modprobe
await unloads
get
lacks 'ib_core can be unloaded beside the server, and its links go' 'device='
get
is 'scrapes do not ask for it again' "$(</tmp/modules)" ''
run rdma statistic show
like 'as a single command does' "$(</tmp/modules)" '*net-pf-16-proto-20*'
must lab_modprobe ib_uverbs
must insmod "$LAB_GUEST/labctl.ko"
must insmod "$LAB_KO" devs=2
must labctl set mlx5_1/1 hw out_of_buffer 2
await shows "rdma_out_of_buffer_total{$slow} 2"
has 'the devices are served when they return' 'rdma_scrape_success 1' \
	"rdma_scrape_link_success{$fast} 1"
stops 'the server stops'

finish
