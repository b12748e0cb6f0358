#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# module: devs=3 ports=1
# statistic top in a real terminal: its numbers, its keys, its size, and how it leaves.
. testsuite/tap.sh
. testsuite/kernel/terminal.sh

export LC_ALL=C.UTF-8

press() { term send-keys "$@"; }
resize() { term resize-window -x "$1" -y "$2"; }

# lacks NAME REGEX: on the screen that was last seen.
lacks() { if [[ $out =~ $2 ]]; then fail "$1" "found: ${BASH_REMATCH[0]}"; else pass "$1"; fi; }

cat >/tmp/top <<'SCRIPT'
echo $$ >/tmp/pid
exec rdma statistic top "$@"
SCRIPT

# start VARIABLES WORDS: in a shell that, unlike bash, leaves the terminal's modes as it finds them.
launch() { press "clear; $1 sh /tmp/top $2; echo status \$?" Enter; }
start() {
	launch "$@"
	await on_screen '\[1 Links\].*q quit'
	read -r pid </tmp/pid
}

terminal_state() {
	term display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}'
	stty -g -F "$tty"
}

# left NAME STATUS
left() {
	await on_screen "status [0-9]+$N"
	is "$1" "${BASH_REMATCH[0]}$(terminal_state)" "status $2$N$shell_state"
}

has_read() { (($(<"/sys/module/labhca/parameters/$1") >= $2)); }
forget_reads() { for name in {fw,qp,mad,ethtool}_queries; do tally "$name"; done; }
# reads NAME...: their sum since forget_reads, in $reads.
reads() {
	reads=0
	for name; do
		tally "${name}_queries"
		((reads += tally))
	done
}

refuses 'without a terminal it points to watch' 'needs a terminal*statistic watch' rdma statistic top
refuses 'and so it does with -j' 'no JSON*-j watch' rdma -j statistic top
is 'which still gets JSON' "$out" '[]'

trainer=$(holdqp mlx5_0 1 rc 2 --name trainer)
loader=$(holdqp mlx5_1 1 rc 3 --name loader)
idler=$(holdqp mlx5_1 1 ud 1 --name idler)
must holdqp mlx5_2 1 rc 1 --name $'\e[2J\n\xff'
wide=$(holdqp mlx5_2 1 rc 1 --name '日本語')
must rdma statistic qp bind link mlx5_0/1 pid "$trainer"
must rdma statistic qp bind link mlx5_1/1 pid "$loader"
must labctl set mlx5_0/1 hw out_of_buffer 1000 req_cqe_error 0xfffffffe

PS1='$ ' term new-session -d 'ulimit -c 0; exec dash -i' \; set status off
resize 80 24
tty=$(term display -p '#{pane_tty}')
shell_state=$(terminal_state)

# Links.
start 'LINES=10 COLUMNS=40' 'interval 0.2'
sees 'an idle link, whose old errors are no news' "$N>  mlx5_0/1 +100G +0 ·+ +0 ·+ +·+ +0$N"
inject 1 178 out_of_buffer 5
must labctl add mlx5_1/1 eth rx_crc_errors_phy 20
must labctl add mlx5_1/1 pma symbol_error 300
sees 'errors of all three sources add up on their link, with the QP counter only once' \
	"mlx5_0/1$REST 0$N ! mlx5_1/1$REST 325 $REST$N   mlx5_2/1$REST 0$N"
must labctl add mlx5_0/1 hw req_cqe_error 5
sees 'a wrap gives the true growth, and the error stays in sight' \
	"$N>! mlx5_0/1$REST 5 req_cqe_error.*Grew:  req_cqe_error \+5 \([0-9]+s ago\)${N}Means: "
sees 'with the command that finds whose it is' "${N}Whose: rdmastat locate link mlx5_0/1${N}Grew: "
capture=-e sees 'errors are red' $'\e\\[31m!'

# 50 Gb/s in and 25 Gb/s out, by the clock.
feed() {
	local last=${EPOCHREALTIME/./} now
	while lab_sleep 0.01; [ ! -e /tmp/fed ]; do
		now=${EPOCHREALTIME/./}
		labctl add mlx5_2/1 pma port_rcv_data $(((now - last) * 6250 / 4)) \
			port_xmit_data $(((now - last) * 3125 / 4))
		last=$now
	done
}
feed &
press '>' '>'
sees 'a longer interval' 'every 1s'
sees 'throughput in bits, bars against the speed, and a history' \
	"mlx5_2/1 +100G +(4[6-9]|5[0-3])\..G ███[▍▌▋▊]··· +2[3-6]\..G █[▋▊▉]····· $REST▄ "
: >/tmp/fed
wait $!
press '<' '<'
sees 'a shorter interval' 'every 0.2s'

# order ROW...: a pattern for rows that follow each other.
order() { printf "$N%s$REST" "$@"; }
press r
sees 'r reverses, and the selection keeps its row' \
	"LINK▼$REST$(order '   mlx5_2' ' . mlx5_1' '>. mlx5_0')"
press Left Left
sees 'sorting by errors' "ERRORS▼$REST$(order ' . mlx5_1' '>. mlx5_0' '   mlx5_2')"
must labctl add mlx5_2/1 hw out_of_buffer 4000
sees 'rows change places under the selection' "$(order ' . mlx5_2' ' . mlx5_1' '>. mlx5_0')"
press Right Right / LAB1x BSpace
sees 'a filter, here by netdev' "STATUS$N>. mlx5_1/1$REST$N$N.*Filter: LAB1_  \(1 of 3"
press q
sees 'in which q is a letter' 'No row matches.*Filter: LAB1q_'
press BSpace Enter Enter
inject 1 178 out_of_buffer 2
must labctl add mlx5_1/1 eth rx_crc_errors_phy 1
must labctl add mlx5_1/1 pma symbol_error 1
sees 'an opened row has its troubles first' \
	"STATUS▼($N.! (out_of_b[ a-z]+7 +7|symbol_e[ a-z]+301 +301|rx_crc_[ a-z_]+21 +21) $REST){3}"
press / out_of_b Enter
sees 'and explains the selected counter' \
	"── out_of_buffer .*Means: Packets dropped.*Cause: An application.*Next:  Give"
must labctl set mlx5_1/1 pma port_rcv_errors 65535
must labctl add mlx5_1/1 pma port_rcv_data 0x4000000000001
press / C-u rcv_err Enter
sees 'a saturated counter is marked' "port_rcv_errors$REST 65535 ${REST}saturated"
press / C-u rx_bytes Enter
sees 'totals are exact, and words become bytes' "rx_bytes$REST 4503599627370500 +4503599627370500 "
press BSpace BSpace
sees 'going back keeps the filter of the view' "1 of 3; Esc clears"
press Escape
sees 'Esc clears it' "$(order ' . mlx5_0' '>. mlx5_1' ' . mlx5_2')"

forget_reads
await has_read ethtool_queries 9
reads qp
is 'the links view lists no QPs' "$reads" 0

# Processes and QP counters.
press 2
sees 'a process has the errors of its QPs, not those of its port' \
	"$N>  +$loader loader +mlx5_1/1 +3 +0 +0 +7$N +$trainer trainer +mlx5_0/1 +2 +0 +0 +0$N"
inject 0 179 resp_local_length_error 41
inject 0 178 rx_write_requests 123456789
sees 'new errors go to the right process' \
	"$N ! +$trainer trainer$REST 41 resp_local$REST$N>  +$loader loader$REST 7$N"
sees 'control bytes and invalid UTF-8 are escaped' ' \\x1b\[2J\\x0a\\xff mlx5_2/1 '
sees 'wide characters keep the columns' " $wide 日本語 {10}mlx5_2/1 "
press j
sees 'a process without a counter is unknown, with the command that counts it' \
	"$N> +$idler idler$REST \? not counted$N.*rdma statistic qp bind link mlx5_1/1 pid $idler$N"
must rdma statistic qp bind link mlx5_1/1 pid "$idler"
sees 'which does' "$N> +$idler idler$REST 0$N"
press Home Enter
sees "a process's counters" \
	"trainer \(pid $trainer\) on mlx5_0/1.*resp_local_length_error$REST 41 +41 .* rx_write_requests$REST 123456789 +123456789 "
press 3
sees 'QP counters' \
	"$N.. mlx5_0/1 +4 +$trainer trainer +178-179$REST 41 $REST$N.  mlx5_1/1 +4 +$loader loader +178-180$REST 7$N"
forget_reads
must holdqp_more "$wide"
await has_read fw_queries 12
reads qp mad ethtool
is 'that view reads no port and no list of QPs' "$reads" 0
press Home Enter
inject 0 179 resp_local_length_error 1
await on_screen 'QP counter 4 of trainer.*! resp_local_length_error [ a-z]+ 42 '
lab_release "$trainer"
sees 'an opened row that goes says so' 'It is gone'
press BTab
sees 'a process that ended with errors stays' "! +$trainer trainer$REST 42\+ ended"
await on_screen " $wide 日本語" # once the QPs have been listed again

press Space
sees 'pause' PAUSED
forget_reads
inject 1 178 out_of_buffer 100
lab_sleep 1 # five intervals in which nothing may happen
press Tab Tab Tab End
await on_screen "PAUSED.*$N> +$wide "
reads fw qp mad ethtool
is 'reads nothing' "$reads" 0
press p
sees 'and loses nothing' "$loader loader$REST 107 out_of_buffer"
press h
sees 'help' 'Keys.*pause: nothing is read.*rdmastat-top\(8\)'

# Sizes.
press x 1
resize 180 30
sees 'a wide terminal has more columns' "NETDEV.*RX p/s TX p/s.*PAUSE%.*RETRY/s.*mlx5_0/1 lab0p1 "
for size in '1 1' '7 3' '25 12'; do
	# shellcheck disable=SC2086
	resize $size
	press Enter End h j x Enter 3 / x Escape
	press 1
done
resize 40 5
press End
sees 'a tiny one scrolls' "$N.. mlx5_1/1$REST$N>. mlx5_2/1$REST$N$REST 3/3$N"
resize 80 24
sees 'and 80x24 comes back whole' "^$N\[1 Links\]$REST:[0-9]{2}($N$REST){23}<> interval$N\$"

# Links that fail, come and go.
must labctl plug bnxt_re
must labctl plug siw
must labctl set bnxt_re0/1 hw active_qps 12
must labctl link mlx5_0/1 down
must labctl speed mlx5_1/1 0
must labctl fault mlx5_2 stats
must labctl fault mlx5_2 mad
sees 'a link that is down' "mlx5_0/1$REST DOWN"
sees 'an unknown speed gives no bar' "mlx5_1/1 +\? +0 \? +0 \? "
sees 'a failed read is unknown, and says why' \
	"$N>. mlx5_2/1 +100G +\? \? +\? \? $REST 4000\+ read failed.*cannot read${REST}mlx5_2/1"
sees 'a link without counters has no zeros' "siw0/1 +100G +- - +- - "
press Home Enter / active_qps Enter
sees 'a gauge has a value and no rate' "active_qps${REST}gauge +12 +- +-$N"
press 1
must labctl unplug siw0
sees 'a removed link is named' 'Removed: siw0/1'
must labctl fault mlx5_2 clear
must labctl link mlx5_0/1 up
must labctl speed mlx5_1/1 100

press C-z
left 'Ctrl-Z gives the terminal back' 148
press 'clear; fg; echo status $?' Enter
await on_screen '\[1 Links\]'
press 3
sees 'and fg takes it again' '\[3 QP counters\]'
press q
left 'q restores the terminal' 0

resize 160 24
start '' 'link mlx5_1 interval 0.5 budget 1'
sees 'what the budget defers shows its age' "mlx5_1/1$REST [0-9]+s old.*counters are [0-9]+s old"
press q
await on_screen "status 0$N"

# Jobs, and the other ways to sum.
resize 100 24
for rank in "$loader:0" "$idler:1"; do
	task=/sys/fs/cgroup/system.slice/slurmstepd.scope/job_4711/step_0/user/task_${rank#*:}
	mkdir -p "$task"
	echo "${rank%:*}" >"$task/cgroup.procs"
done
launch '' 'interval 0.2 job 4711 by job'
sees 'by job, and only one' "\[2 Jobs\].*${N}Only job 4711\.$N +JOB $REST$N>  4711 +mlx5_1/1 +4 $REST 107$N$N"
inject 1 181 out_of_buffer 3
sees 'sums its processes' "$N>! 4711 $REST 110 out_of_buffer.*Of: +loader \(pid $loader\), idler"
press o
sees 'o goes on to pods' "\[2 Pods\].*$N>! \(none\) $REST 110 "
press o
sees 'users' "$N>! root $REST 110 "
press o
sees 'cgroups, of which the end is shown' "$N.. …${REST}job_4711/step_0/user/task_0 mlx5_1/1$REST 107"
press o
sees 'peers, whose past is not known' "\[2 Peers\].*$N.. \(unknown\) +mlx5_1/1 +4 $REST \?"
press o
sees 'and processes, with their job' "COMMAND +JOB .*$N.. +$loader loader +4711 mlx5_1/1"
press 1
sees 'a link is never filtered' 'whole links, not only job 4711.*mlx5_0/1'
press q
await on_screen "status 0$N"
for holder in "$loader" "$idler"; do echo "$holder" >/sys/fs/cgroup/cgroup.procs; done
resize 160 24

# Without colours and without UTF-8.
start 'NO_COLOR=1 LC_ALL=C' 'link mlx5_1,mlx5_2 interval 0.5'
await on_screen "mlx5_2/1$REST 0 +0 +\.+ " # its history has begun
press 2
sees 'names are ASCII in the C locale' " $wide \\\\xe6\\\\x97\\\\xa5~ +mlx5_2/1"
# Half a second at the link's speed: over one interval it would fill the history's cell.
must labctl add mlx5_2/1 pma port_rcv_data 1562500000 symbol_error 9
lab_sleep 2
press 1
sees 'traffic while another view was up is no spike' "! mlx5_2/1$REST 0 \.+ $REST\.+_\.* $REST 9 "
lacks 'the screen is ASCII, and has only the chosen links' "[^ -~$N]|mlx5_0"
capture=-e sees 'errors are bold with NO_COLOR' $'\e\\[(0;)?1m[^\n]*! ?[^\n]*mlx5_2/1'
lacks 'and nothing has a colour' $'\e\\[([0-9]+;)*[34][0-8]'
press C-c
left 'Ctrl-C restores the terminal' 0
resize 80 24

for ending in TERM:0 HUP:0 ABRT:134; do
	start '' 'link mlx5_0'
	kill "-${ending%:*}" "$pid"
	left "so does SIG${ending%:*}" "${ending#*:}"
done

launch TERM=dumb ''
left 'a dumb terminal is refused' 1
like 'with a pointer to watch' "$out" '*"dumb"*statistic watch*'
launch TERM=no-such-type ''
sees 'and so is an unknown one' '"no-such-type".*statistic watch.*status 1'
launch '' 'link mlx5_9'
sees 'a bad link is reported on the ordinary screen' "rdma: ${REST}mlx5_9.*status 1"
launch '' "exclude '*'"
sees 'and so is having none' 'no RDMA links.*status 1'

# With SIGHUP ignored, only the terminal itself tells that it has gone.
cat >/tmp/orphan <<'SCRIPT'
trap '' HUP
TERM=vt100 rdma statistic top interval 60 2>/tmp/err
echo $? >/tmp/status
SCRIPT
press 'clear; sh /tmp/orphan' Enter
sees 'a monochrome terminal will do' "$N>  bnxt_re0/1"
term kill-server
await test -s /tmp/status
is 'it ends when its terminal goes' "$(</tmp/status):$(</tmp/err)" '1:rdma: the terminal has gone'

finish
