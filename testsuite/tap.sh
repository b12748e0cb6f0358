# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Assertions that print TAP. Starting a process in the lab is slow, so they start as few as they can.
# "run" leaves a command's stdout in $out, its stderr in $err and its exit status in $status.

tap_count=0
out='' err='' status=0 ran=''
tap_scratch=$(mktemp -d)
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
# A race does not stop a program, so its reports go to files, where "finish" finds those of
# background jobs too.
export TSAN_OPTIONS=exitcode=99:log_path=$tap_scratch.race

pass() { echo "ok $((++tap_count)) - $1"; }
skip() { echo "ok $((++tap_count)) - $1 # SKIP $2"; }

# fail NAME [DETAIL...]
fail() {
	local detail
	echo "not ok $((++tap_count)) - $1"
	shift
	for detail in "$@" "last run: $ran" "status: $status" "stdout: ${out:0:1500}" \
		"stderr: ${err:0:3000}"; do
		echo "#   ${detail//$'\n'/$'\n'#   }"
	done
}

# The last line of every test file. A file that ends without it has failed.
finish() {
	local report
	for report in "$tap_scratch".race.*; do
		[ ! -e "$report" ] || fail 'a report from ThreadSanitizer' "$(<"$report")"
	done
	rm -rf "$tap_scratch" "$tap_scratch".race.*
	echo "1..$tap_count"
}

# run COMMAND...: a sanitizer's report fails the file, whatever the test goes on to assert.
run() {
	ran=$* status=0
	"$@" >"$tap_scratch/out" 2>"$tap_scratch/err" || status=$?
	IFS= read -rd '' out <"$tap_scratch/out"
	IFS= read -rd '' err <"$tap_scratch/err"
	out=${out%$'\n'} err=${err%$'\n'}
	[[ $err != *Sanitizer* && $err != *'runtime error:'* ]] || fail "sanitizer report from $1"
}

# is NAME GOT WANTED
is() {
	if [ "$2" = "$3" ]; then pass "$1"; else fail "$1" "got:    ${2:0:1500}" "wanted: ${3:0:1500}"; fi
}

# run_prose COMMAND...: run, with wrapped lines joined. Where one wraps depends on its times and rates.
run_prose() {
	run "$@"
	out=$(sed -z 's/\n \+/ /g' <<<"$out")
}

# like NAME GOT PATTERN, and unlike: a shell pattern for the whole text.
like() {
	# shellcheck disable=SC2053
	if [[ $2 == $3 ]]; then pass "$1"; else fail "$1" "got:    ${2:0:1500}" "wanted: $3"; fi
}

unlike() {
	# shellcheck disable=SC2053
	if [[ $2 != $3 ]]; then pass "$1"; else fail "$1" "got:      ${2:0:1500}" "unwanted: $3"; fi
}

# holds NAME ARITHMETIC
holds() {
	if (($2)); then pass "$1"; else fail "$1" "false: $2"; fi
}

# works NAME COMMAND...: it exits 0 and says nothing on stderr.
works() {
	run "${@:2}"
	is "$1" "$status:$err" 0:
}

# prints NAME PATTERN COMMAND...: it works, and its whole stdout matches.
prints() {
	run "${@:3}"
	like "$1" "$status:$err:$out" "0::$2"
}

# refuses NAME PATTERN COMMAND...: it exits 1, and the pattern is somewhere in its stderr.
refuses() {
	run "${@:3}"
	like "$1" "$status:$err" "1:*$2*"
}

# json NAME FILTER WANTED: of the last run's stdout. $all is every document, as an array.
json() {
	is "$1" "$(jq -ncr "[inputs] as \$all | \$all[0] | ($2)" "$tap_scratch/out" 2>&1)" "$3"
}

# must COMMAND...: a step of the set-up, which is no test unless it fails.
must() {
	"$@" >"$tap_scratch/must" 2>&1 || fail "set-up: $*" "$(<"$tap_scratch/must")"
}

# await COMMAND...: tries it until it succeeds, for about a minute.
await() {
	local deadline=$((SECONDS + 60)) await_ms=0
	until "$@"; do
		((SECONDS < deadline)) || { fail "waiting for: $*" && return 1; }
		# A fixed pause can fall into step with a program's own, and always find it awake.
		await_ms=$((30 + (await_ms + 7) % 41))
		if [ -p /run/never ]; then lab_sleep 0.0$await_ms; else sleep 0.0$await_ms; fi
	done
}

# The rest is for the lab.

# replug MODULE_ARGS...: fresh devices of the same driver, with QPNs from 178 and counter ids from 4.
replug() {
	local layer=()
	[ "$LAB_DRIVER" != mlx5 ] || layer=("infiniband=$(</sys/module/labfw/parameters/infiniband)")
	must lab_load "$LAB_DRIVER" "${layer[@]}" "$@"
}

is_infiniband() { [ "$(</sys/class/infiniband/mlx5_0/ports/1/link_layer)" = InfiniBand ]; }

# gate DEV KIND [SKIP], held, release: the gate, which holds the next firmware command of a kind.
gate() { must labctl hold "$@"; }
held() { must labctl held; }
release() { must labctl release; }

# bound NAME WANTED [DEV]: the QP counters, read back through iproute2, as CNTN=LQPN,...
bound() {
	local line found=''
	while read -r line; do
		[[ $line =~ cntn\ ([0-9]+) ]] && found+=" ${BASH_REMATCH[1]}"
		[[ $line =~ LQPN:\ \<(.*)\> ]] && found+="=${BASH_REMATCH[1]}"
	done < <(/usr/bin/rdma statistic qp show ${3:+link "$3"})
	is "$1" "${found# }" "$2"
}

# tally NAME: gives a tally of the lab's in $tally, and starts it again.
tally() {
	# shellcheck disable=SC2034
	read -r tally <"/sys/module/labhca/parameters/$1"
	echo 0 >"/sys/module/labhca/parameters/$1"
}

# is_in_call THREAD NAME: whether that thread or process is blocked or stopped in that system call.
is_in_call() {
	local -A numbers=([futex]=202 [ppoll]=271)
	local call
	read -r call _ 2>/dev/null <"/proc/$1/syscall" && [ "$call" = "${numbers[$2]}" ]
}

as_nobody() { setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps=-all "$@"; }
without_cap() { setpriv --bounding-set="-$1" --inh-caps="-$1" "${@:2}"; }
