#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The server and top beside a device that hangs, and the server while ib_core is unloaded.
# passes: 6.12
# release-passes: tsan
# module: devs=2 ports=1
. testsuite/kernel/export.sh
. testsuite/kernel/terminal.sh

export LC_ALL=C.UTF-8
fast='device="mlx5_0",port="1"' slow='device="mlx5_1",port="1"'

must labctl set mlx5_1/1 hw out_of_buffer 5
serve rdma statistic export listen :0 min-age 0
await shows "rdma_scrape_link_late{$slow} 0"

gate mlx5_1 stats
await shows "rdma_scrape_link_late{$slow} 1"
held
has 'a late link is marked, and keeps its last values' "rdma_scrape_link_success{$slow} 0" \
	"rdma_out_of_buffer_total{$slow} 5"
like 'with their age' "$out" "*rdma_scrape_link_age_seconds{$slow} +([0-9.])[0-9]$N*"
must labctl add mlx5_0/1 hw out_of_buffer 3
await shows "rdma_out_of_buffer_total{$fast} 3"
has 'the other link is up to date' "rdma_scrape_link_success{$fast} 1" \
	"rdma_scrape_link_late{$fast} 0"
run scrape raw "$port" <<<$'GET /healthz HTTP/1.0\r\n\r'
like '/healthz answers' "$out" 'HTTP/1.0 200 OK*'
is 'the slow device is logged once' "$(grep -c mlx5_1 "$log")" 1

# The process itself can end only when the kernel lets go of its last thread.
is_closed() { [[ $(<"/proc/$server/stat") == *') Z '* ]]; }
kill "$server"
await is_closed && pass 'SIGTERM does not wait for the query'
release
status=0
wait "$server" || status=$?
is 'and the status is 0' "$status:$(grep -c Sanitizer "$log")" 0:0

cat >/tmp/top <<'SCRIPT'
exec rdma statistic top interval 0.2 2>/tmp/top.log
SCRIPT
term new-session -d -x 100 -y 24 'exec dash -i' \; set status off
term send-keys 'sh /tmp/top; echo status $?' Enter
await on_screen "mlx5_1/1$REST 0$N"
gate mlx5_1 stats
sees 'top shows the age of a slow link' "\* mlx5_1/1$REST slow, [0-9.]+s old"
held
must labctl add mlx5_0/1 hw resp_local_length_error 7
sees 'the other link goes on' "[*!] mlx5_0/1$REST 7 resp_local"
term send-keys h
sees 'keys work' 'pause: nothing is read'
term send-keys C-c
has_left_screen() { [ "$(term display -p '#{alternate_on}')" = 0 ]; }
await has_left_screen && pass 'Ctrl-C gives the terminal back while the query runs'
release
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
