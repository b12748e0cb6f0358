#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What "run" does with signals, and with a report that nobody reads.
# when: release
# module: devs=1 ports=1
. testsuite/tap.sh

# Notes each SIGTERM, until SIGALRM.
cat >/tmp/job <<'SCRIPT'
trap 'echo -n T >>/tmp/got' TERM
trap 'ended=1' ALRM
echo $$ >/tmp/ready
while [ -z "$ended" ]; do lab_sleep 0.02; done
exit 3
SCRIPT
has_witness() { [[ $(<"/proc/$pid/task/$pid/children") == *' '*' ' ]]; }
got() { [[ $(</tmp/got) == "$1"* ]]; }
start() {
	rm -f /tmp/ready
	: >/tmp/got
	setsid rdmastat run output /dev/null -- "$@" bash /tmp/job &
	pid=$!
	await test -s /tmp/ready
	await has_witness
}
# ends NAME WANTED. rdmastat takes the SIGALRM only after it has dealt with the SIGTERM.
ends() {
	await has_taken_term
	kill -ALRM "$pid"
	wait "$pid"
	is "$1" "$?:$(</tmp/got)" "3:$2"
}
has_taken_term() { [[ $(<"/proc/$pid/status") == *ShdPnd:?00000000000?0000* ]]; }
is_gone() { [[ ! -e /proc/$1 || $(<"/proc/$1/stat") == *') Z '* ]] 2>/dev/null; }

# While rdmastat is stopped the command takes its own copy, so a second could not merge with it.
start
kill -STOP "$pid"
kill -TERM -- "-$pid"
await got T
kill -CONT "$pid"
ends 'a signal to the group reaches the command once' T

start
kill -TERM -- "-$pid"
await got T
await has_taken_term
kill -TERM "$pid"
await got TT
ends 'one to rdmastat alone is passed on, also after that' TT

start setsid
kill -TERM -- "-$pid"
await got T
ends 'a command that has left the group gets it too' T

start
read -r job witness <"/proc/$pid/task/$pid/children"
kill -KILL -- "-$pid"
wait "$pid" 2>/dev/null
await is_gone "$job" && await is_gone "$witness" && pass 'kill -9 of the group ends everything'
start
read -r job witness <"/proc/$pid/task/$pid/children"
kill -KILL "$pid"
wait "$pid" 2>/dev/null
await is_gone "$witness" && pass 'kill -9 of rdmastat leaves no helper behind'
kill -KILL "$job"

# shellcheck disable=SC2016
echo 'read -r line </dev/tty; echo "got $line"' >/tmp/ask
run script -qec 'rdmastat run output /dev/null -- bash /tmp/ask' /dev/null <<<hello
like 'the command keeps the terminal' "$status:$out" '0:*got hello*'

exec {closed}> >(:)
wait $!
unread() { env --default-signal=PIPE rdmastat run "${@:3}" 2>&"$closed"; is "$1" "$?" "$2"; }
unread 'a closed stderr leaves the status alone' 3 -- bash -c 'exit 3'
unread 'also that of success' 0 -- true
unread 'and that of a bad link' 125 link mlx5_9 -- true
unread 'the command still dies of SIGPIPE' 141 -- bash -c 'echo >&2; exit 3'
run prlimit --fsize=0 rdmastat run output /tmp/report -- bash -c 'exit 3'
is 'nor does a limit on file size replace it' "$status" 3
finish
