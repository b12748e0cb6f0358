#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# statistic top on recordings, in a real terminal: its screen, its keys, its size, and how it leaves.
# shellcheck disable=SC2016 # some words are for the shell in the terminal
. testsuite/tap.sh
. testsuite/kernel/terminal.sh

export LC_ALL=C.UTF-8 TZ=UTC
saved=$PWD/testsuite/pinned/recordings
brief=$PWD/testsuite/recordings/version1-jobs.rdmastat
cd "$tap_scratch" || exit

term() { tmux -u -S "$tap_scratch/tmux" -f /dev/null "$@"; }
press() { term send-keys "$@"; }
resize() { term resize-window -x "$1" -y "$2"; }
# order ROW...: a pattern for rows that follow each other.
order() { printf "$N%s$REST" "$@"; }
# lacks NAME REGEX: on the screen that was last seen.
lacks() { if [[ $out =~ $2 ]]; then fail "$1" "found: ${BASH_REMATCH[0]}"; else pass "$1"; fi; }

ln -s "$saved" saved
ln -s "$brief" saved-brief.rdmastat
echo 'echo $$ >pid; exec rdmastat top "$@"' >top

# launch VARIABLES WORDS: in a shell that, unlike bash, leaves the terminal's modes as it finds them.
launch() { press "clear; $1 sh top $2; echo status \$?" Enter; }
# start RECORDING [WORDS [VARIABLES]]
start() {
	launch "${3-}" "read saved/$1.rdmastat ${2-}"
	await on_screen 'recording of.*q quit'
}
# So that the next pattern cannot match what is left of the last run.
wipe() {
	press clear Enter
	await on_screen "^${N}[#\$][ $N]*\$"
}
quit() {
	press q
	await on_screen "status 0$N"
	wipe
}
terminal_state() {
	term display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}'
	stty -g -F "$tty"
}
# left NAME STATUS
left() {
	await on_screen "status [0-9]+$N"
	is "$1" "${BASH_REMATCH[0]}$(terminal_state)" "status $2$N$shell_state"
	wipe
}

refuses 'without a terminal it points to watch' 'needs a terminal*statistic watch' rdma statistic top
refuses 'and so it does with -j' 'no JSON*-j watch' rdma -j statistic top
is 'which still gets JSON' "$out" '[]'
refuses 'a pipe is refused' 'cannot read a pipe' rdmastat top read -

term new-session -d 'ulimit -c 0; exec dash -i' \; set status off
trap 'term kill-server 2>/dev/null' EXIT
resize 80 24
tty=$(term display -p '#{pane_tty}')
shell_state=$(terminal_state)

# Moving through a recording.
start errors '' 'LINES=10 COLUMNS=40'
sees 'it starts paused, with the date' \
	"${N}2023-11-14 22:13:26 PAUSED recording of node17.*Enter open$N\$"
sees 'throughput in bits, bars against the speed, and a history' \
	"$N>  mlx5_0/1 +400G +4.00G ▏·+ +8.00G ▏·+ +▁ +0$N"
first=$out
is_as_at_first() { on_screen . && [ "$out" = "$first" ]; }
press t
await on_screen 22:13:31
press T
await is_as_at_first && pass 'a step forward and a step back give the same screen'
press T
sees 'the start is said' 'nothing earlier'
press b nonsense Enter
sees 'a bad time is refused' '"nonsense" is not a time'
press n
sees 'it finds the next episode' '22:13:31 PAUSED.*mlx5_0/1: [a-z_]+ \+[0-9]+ '
press b +5s Enter
sees 'it goes to a time' '22:13:36 PAUSED'
press A Space
sees 'it plays to the end, and a finding stays in sight' \
	" END recording.*$N>\* mlx5_0/1$REST req_cqe_error 5s.*symbol_error \+9.*Found: a connection died"

# An opened row.
press Enter
sees 'an opened row has its troubles first' "STATUS▼($N.\* [a-z_]+ $REST ago){5}$N   rx_bytes"
sees 'a finding has a row of its own' "── error \(finding\).*Found: a connection died.*Next:  Find"
press / firmware Enter
sees 'and so has a fact' "$N>  firmware $REST 28\.[0-9.]+$N.*Value: 28.*Means: the firmware"
press / C-u out_of_b Enter
sees 'and explains the selected counter' \
	"── out_of_buffer .*Means: Packets dropped.*Cause: An application.*Next:  Give"
press / C-u rx_bytes Enter
sees 'totals are exact, and words become bytes' "rx_bytes +12500000000 +10000000000 +500M growing"
quit

# Sorting, filtering and sizes.
start siblings
press Z
sees 'links that are or were slow are marked' \
	"$(order '>\* mlx5_0/1 +400G.* link-slowed' ' \* mlx5_1/1 +200G.* slower-than' '   mlx5_2')"
press r
sees 'r reverses, and the selection keeps its row' \
	"LINK▼$REST$(order '   mlx5_3' '   mlx5_2' ' . mlx5_1' '>. mlx5_0')"
press Right r
sees 'sorting by speed' "SPEED▲$REST$(order ' . mlx5_1' '>. mlx5_0')"
press Left / ETH1x BSpace
sees 'a filter, here by netdev' "STATUS$N>. mlx5_1/1$REST$N$N.*Filter: ETH1_  \(1 of 4"
press q
sees 'in which q is a letter' 'No row matches.*Filter: ETH1q_'
press BSpace Enter Enter BSpace
sees 'going back from a row keeps the filter of the view' "1 of 4; Esc clears"
press Escape
sees 'Esc clears it' "$(order ' . mlx5_0' '>. mlx5_1' ' . mlx5_2')"
press h
sees 'help' 'In a recording.*Keys.*pause: nothing is read'
press x
resize 180 30
sees 'a wide terminal has more columns' "NETDEV.*PAUSE%.*RETRY/s.*mlx5_0/1 eth0 "
for size in '1 1' '7 3' '25 12'; do
	# shellcheck disable=SC2086
	resize $size
	press Enter End h j x Enter 3 / x Escape
	press 1
done
resize 40 6
press End
sees 'a tiny one scrolls' "$N.. mlx5_2/1$REST$N>. mlx5_3/1$REST$N$REST 4/4$N"
resize 80 24
sees 'and 80x24 comes back whole' "^$N\[1 Links\]${REST}every 5s($N$REST){23}Enter open$N\$"

press C-z
left 'Ctrl-Z gives the terminal back' 148
press 'clear; fg; echo status $?' Enter
await on_screen '\[1 Links\]'
press 3
sees 'and fg takes it again' '\[3 QP counters\]'
press q
left 'q restores the terminal' 0

# Links that fail, come and go.
start flaps 'interval 1h'
sees 'a long step shows the drops within it, and a link that stays down' \
	"$(order '>! mlx5_0/1.* link-flapping' ' ! mlx5_1/1 +400G.* DOWN').*Found: the link is flapping"
capture=-e sees 'what is critical is red' $'\e\\[31m!'
quit
start healthy
sees 'a port that was never in use has no mark' "$N   mlx5_1/1$REST DOWN$N"
quit
start unread
press t
sees 'a failed read leaves the errors open, and says why' \
	"$N>\* mlx5_0/1$REST 0\+ read failed.*cannot read mlx5_0/1"
quit
start saturated
press Enter
sees 'a saturated counter is marked' "$N.\* symbol_error +65535 ${REST}saturated"
quit
start removed
press t
sees 'a removed link is named' 'Removed: mlx5_1/1'
quit
start gap
press t t
sees 'a gap is announced' 'Gap: nothing was recorded for 10m5s'
quit

# Processes, and the other ways to sum.
resize 110 24
start jobs
press Z 2
sees 'each process has its own faults, and one that ended with some stays' \
	"101 rank $REST ended, local_ack.*200 rank +8 +prod/pod-8 ${REST}out_of_buffer"
press o
sees 'a job sums its processes' "\[2 Jobs\].*$N>\* 7 .*Grew:  local_ack_timeout_err \+71 "
press o
sees 'o goes on to pods' "\[2 Pods\].*$N.\* prod/pod-7 .*$N.\* \(none\) "
press o
sees 'users' "\[2 Users\].*$N.\* user-1 "
press o
sees 'cgroups' "\[2 Cgroups\].*$N.\* /slurm/job_7 "
press o
sees 'and peers' "\[2 Peers\].*$N.\* 10\.0\.0\.1 .*$N.\* \(unknown\) "
press 3
sees 'QP counters' "$N.\* mlx5_0/1 +4 +100 rank +7 +prod/pod-7 1001 "
press Enter A
sees 'an opened row is found again after a jump' '22:13:26 PAUSED.*QP counter 4 of rank'
quit
start jobs 'job 7 by job'
sees 'only one job' "\[2 Jobs\].*${N}Only job 7\.$N +JOB $REST$N>\* 7 $REST$N$N"
press 1
sees 'a link is never filtered' 'whole links, not only job 7.*mlx5_0/1'
quit
start jobs 'peer 10.0.0.1 by peer'
sees 'only one peer' "${N}Only peer 10\.0\.0\.1\.$N.*PEER $REST$N>. 10\.0\.0\.1 $REST$N$N"
quit
start shared 'by pid'
sees 'a process without a counter is unknown' "\(shared\).*$N.  +300 rank $REST \? not counted"
quit
launch '' 'read saved-brief.rdmastat interval 1h by pid'
sees 'a long step shows a process that came and went' "train${REST}ended"
quit

# Without colours and without UTF-8.
start odd-names 'by pid' 'NO_COLOR=1 LC_ALL=C'
sees 'control bytes and invalid UTF-8 are escaped' '@\\x1b\[2J\\x0a\\xff \(pid 100\) on =a,"b\\x1b/1.*q quit'
lacks 'the screen is ASCII' "[^ -~$N]"
capture=-e sees 'warnings are underlined with NO_COLOR' $'\e\\[([0-9]+;)*4m[^\n]*\\*'
lacks 'and nothing has a colour' $'\e\\[([0-9]+;)*[34][0-8]'
press C-c
left 'Ctrl-C restores the terminal' 0

for ending in TERM:0 HUP:0 ABRT:134; do
	start healthy
	kill "-${ending%:*}" "$(<pid)"
	left "so does SIG${ending%:*}" "${ending#*:}"
done

launch TERM=dumb 'read saved/healthy.rdmastat'
sees 'a dumb terminal is refused, with a pointer to watch' '"dumb".*watch.*status 1'
launch TERM=no-such-type 'read saved/healthy.rdmastat'
sees 'and so is an unknown one' '"no-such-type".*watch.*status 1'

# With SIGHUP ignored, only the terminal itself tells that it has gone.
cat >orphan <<'SCRIPT'
trap '' HUP
TERM=vt100 rdmastat top read saved/healthy.rdmastat 2>orphan.err
echo $? >orphan.status
SCRIPT
press 'clear; sh orphan' Enter
sees 'a monochrome terminal will do' "$N>  mlx5_0/1"
term kill-server
await test -s orphan.status
is 'it ends when its terminal goes' "$(<orphan.status):$(<orphan.err)" '1:rdmastat: the terminal has gone'

finish
