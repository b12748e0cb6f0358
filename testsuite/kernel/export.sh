# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What the tests of "export" share.
. testsuite/tap.sh

# Sets $text to the last run's output, without the labels that every process of the lab has.
plain_text() {
	text=${out//',user="root"'/}
	text=${text//',cgroup="/"'/}
	text=${text//'{cgroup="/",'/'{'} # as node_exporter sorts them
}

# has NAME LINE...: the last run printed each of these lines.
has() {
	local line text
	plain_text
	for line in "${@:2}"; do
		[[ $'\n'$text$'\n' == *$'\n'"$line"$'\n'* ]] || { fail "$1" "missing: $line" && return; }
	done
	pass "$1"
}

# lacks NAME REGEX: it printed metrics, and no line that matches.
lacks() {
	like "$1" "$(grep -aE -e "$2" -e '^rdma_scrape_success' <<<"$out")" 'rdma_scrape_success ?'
}

is_serving() { [[ -s $log && $(<"$log") == *'serving http://'* ]]; }

# serve COMMAND...: starts a server, and sets $server, $port and $log.
serve() {
	log=$tap_scratch/server.$((++servers)).log
	"$@" 2>"$log" &
	server=$!
	await is_serving
	port=$(<"$log")
	port=${port##*serving http://} port=${port%%/metrics*} port=${port##*:}
}

# stops NAME [PID LOG]: SIGTERM ends the server with status 0, so with no sanitizer's report.
stops() {
	status=0
	kill "${2:-$server}"
	wait "${2:-$server}" || status=$?
	err=$(<"${3:-$log}")
	is "$1" "$status" 0
}

get() {
	run scrape get "$port"
	((!status)) || fail 'a scrape'
}

# shows TEXT: for await. Scrapes, and looks for the text.
shows() { local text && get && plain_text && [[ $text == *"$1"* ]]; }
hides() { local text && get && plain_text && [[ $text != *"$1"* ]]; }
