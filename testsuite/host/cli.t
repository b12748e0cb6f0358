#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What needs no RDMA: help, batch files, other objects, completion.
. testsuite/tap.sh

ours=$(dirname "$(command -v rdma)")
rdma=$ours/rdma
work=$tap_scratch

prints 'version' 'rdma utility, rdmastat-[0-9]*' rdma -V
prints 'help' 'Usage: rdma *statistic*-batch FILE*' rdma help
prints 'help for statistic' '*qp bind*watch*export*' rdma statistic help
prints 'help for a group' '*qp bind*qp map*' rdmastat qp help
prints 'help for a command, after its keywords' '*qp bind*Keywords:*each*' rdmastat qp bind link x/1 help
prints '-h' '*qp unbind*Keywords:*' rdma -h statistic qp unbind
refuses 'help to a full disk' 'cannot write' bash -c 'rdma help >/dev/full'
refuses '-resolve where it would do nothing' '"watch" looks up no names*qp map, locate' \
	rdmastat -resolve qp watch by peer
refuses 'a typo' 'unknown command "bnid"*did you mean "bind"' rdma -j statistic qp bnid
is 'leaves valid JSON' "$out" '[]'
refuses 'errors quote harmlessly' '"\\x1b\[2J"' rdmastat $'\e[2J'
run rdmastat check bogus
like 'a bad line is unknown to check' "$status:$out" '3:RDMA UNKNOWN - unknown keyword*'
run rdmastat -j check --bogus
is 'a bad option too' "$status" 3
json 'as JSON' 'map(.status)' '["UNKNOWN"]'
run rdmastat run true
like 'and 125 to run, which asks for --' "$status:$err" '125:*"--" is missing before the command "true"*'
run rdmastat run link x ls -l
like "also before the command's options" "$status:$err" '125:*"--" is missing before the command "ls"*'

# A range that runs backwards is refused with both of its times as they were understood.
range() { refuses "$1" "\"to\" ($2) is not after \"from\" ($3)" env TZ=CET-1 rdmastat "${@:4}"; }
range 'times of two words' '2026-12-24 03:00:00' '2026-12-24 04:00:30' \
	watch from 2026-12-24 04:00:30 to 2026-12-24 03:00 count 1
range 'of one, and in a zone' '2026-12-24 03:00:00' '2026-12-24 04:00:00' \
	qp watch to '2026-12-24 03:00' from 2026-12-24T03:00:00Z
range 'a day alone, and seconds' '1970-01-01 01:01:00' '2026-12-24 00:00:00' top from 2026-12-24 read x to @60
range 'yesterday' "$(TZ=CET-1 date -d yesterday +%F) 03:00:00" '*' export from -10m to yesterday 03:00
refuses 'no such day' 'from: "2026-02-30" is not a time*say 03:00' rdmastat report from 2026-02-30
refuses 'no such hour' 'to: "today 25:00" is not a time' rdmastat report to today 25:00
refuses 'a missing time' '"from" needs a value' rdmastat watch from
refuses 'show does not replay' 'unknown command "read"' rdmastat show read x
for size in 1.5G 10X -1 010 99999999999T; do
	refuses "max-size $size" "max-size: \"$size\" is not a whole number of bytes" rdmastat record directory "$work/never" max-size "$size"
done
prints 'a size and durations with units' '*Keywords:*' rdmastat record max-size 500M keep 7d duration 1h30m interval 500ms help
refuses 'a unit that is none' 'duration: "1w" is not a number of seconds' rdmastat watch duration 1w

prints 'help knows -csv' '*  -csv  *print CSV*' rdmastat help
refuses 'a command with no CSV' '"explain" cannot print CSV*works with show, qp show, qp map, *check*' rdmastat -csv explain
refuses 'two formats' '-csv and -json cannot be used together' rdmastat -csv -j show
refuses '-csv has no letter to put in a cluster' 'unknown option "-pc"' rdmastat -pc show
run rdmastat -csv check duration never
like 'check refuses a bad line in CSV too' "$status:$out" '3:status,rule,*UNKNOWN,usage,*'

prints 'explain' 'out_of_buffer (mlx5): retry counter, 32 bits*Means:*Cause:*Next:*' rdmastat explain out_of_buffer
run rdmastat -j explain rx_prio3_pause tx_bytes
json 'knows patterns, and the parts of a total' '[.[0].name, any(.name == "port_xmit_data")]' '["rx_prio#_pause",true]'
refuses 'and says what it does not know' 'no counter "bogus"' rdmastat explain bogus
prints 'a completion error' 'IBV_WC_RNR_RETRY_EXC_ERR: completion status 13*Means:*Cause:*Next:*Here:  req_rnr_*Peer:  out_of_buffer' \
	rdmastat explain 13
run rdmastat -j explain 0xc transport retry counter exceeded link_downed 'IBV_WC_REM_A*'
json 'in JSON, and from several words' 'map(.status // .source)[:3] + map(.status)[-2:]' '[12,12,"rxe",10,16]'
json 'with the counters of both ends' '.[0] | [.local_counters[0], .remote_counters[0]]' \
	'["req_transport_retries_exceeded","duplicate_request"]'
refuses 'a number that is no status' 'no such completion status*0 to 23' rdmastat explain 129
line='n1:40:51 [3] a.cc:9 NCCL WARN NET/IB: Got completion from peer 10.0.0.3<1> with status=12 opcode=0'
line+=' len=0 vendor err 129 (Recv) localGid ::ffff:192.0.2.1 remoteGids::ffff:192.0.2.7 hca mlx5_2'
explained='IBV_WC_RETRY_EXC_ERR*host n1, pid 40, device mlx5_2*peer 192.0.2.7*On n1*rdmastat check*has no time*'
prints 'a line of NCCL' "$explained" rdmastat explain "$line"
read -ra words <<<"$line -> 6"
prints 'as loose words' "$explained" rdmastat explain "${words[@]}"
printf '%s\r\n' "${line/=12/=5}" "[2026-12-25 12:00:00] $line" "$line" | iconv -t UTF-16 >"$work/log"
run rdmastat -j explain <"$work/log"
json 'a log, as PowerShell saves it' '.[] | [.status, .line, .failures, .flushes, .common_peer, .commands[0].command]' \
	'[12,2,2,1,"192.0.2.7","rdmastat report from 2026-12-25T11:50:00 to +15m"]'
printf '%s\n' 'n7:1:1 [0] NET/IB : mlx5_3:1 Got async event : port error' 'Got completion with' \
	"${line/::ffff:192.0.2.7/fe80::7}" >"$work/log"
prints 'with a link that went down, a line cut short and a link-local GID' \
	'*Log:*line 3*1 more that cannot*Also:*host n7*Note:*link-local*On n7*report link mlx5_3/1*' \
	rdmastat explain <"$work/log"
mkfifo "$work/silent"
run rdmastat explain <>"$work/silent"
like "a pipe that stays silent, as ssh's does" "$status:$out:$err" '0:*out_of_buffer*:*no log came*'
run rdmastat explain 0x15
like "a number that may be UCX's" "$status:$err" '0:*"synd"*no statuses*'
refuses 'a log without a failure' 'standard input has no failure*NCCL_DEBUG=WARN' rdmastat explain - <<<'all is well'
refuses 'a log as an argument' 'explain <*/log' rdmastat explain "$work/log"
run rdmastat explain rank 12 lost its port
is 'no word of an unknown line is explained' "$status:$out" 1:
refuses 'a peer that is no address' '"node7" is not a port' rdmastat report peer node7
refuses 'a peer where processes are selected' '"follow" cannot select by peer' rdmastat qp follow all peer 192.0.2.7

run rdmastat show
if [ -d /sys/class/infiniband ]; then
	skip 'a kernel with no RDMA' 'this one has it'
else
	like 'a kernel with no RDMA' "$status:$err" '1:*the kernel has no RDMA support loaded*modprobe*'
	run rdmastat check
	is 'is unknown to check' "$status" 3
fi

mkdir "$work"/{next,link,copy,wrapper,alone}
cat >"$work/next/rdma" <<'SCRIPT'
#!/bin/sh
printf '<%s>' "$@"
echo
[ "$2" != read ] || cat
[ "$2" != fail ] || exit 3
SCRIPT
printf '#!/bin/sh\nexec %s "$@"\n' "$rdma" >"$work/wrapper/rdma"
chmod +x "$work"/{next,wrapper}/rdma
ln -s "$rdma" "$work/link/rdma"
cp "$rdma" "$work/copy/rdma"
twice=$ours:$work/link:$work/copy:$work/wrapper
chain() { PATH=$twice:$work/next:$PATH "$rdma" "$@"; }

prints 'another object gets its arguments, past our copies and wrappers' '<-d><link><a b><--new><-j>' \
	chain -d link 'a b' --new -j
prints '"s" is system' '<s>' chain s
run chain dev fail
is 'its status is kept' "$status" 3
refuses 'no other rdma' 'no other rdma on PATH to run "link"*iproute2' env PATH="$twice" "$rdma" link

printf '%s\n' 'link one' 'statistic explain link_downed' 'rdma -d res read' 'dev last' >"$work/mixed"
prints 'a batch keeps the order, passes options on, and shields its input' \
	$'<-j><link><one>\n\\[{"name":"link_downed"*\n<-j><-d><res><read>\n<-j><dev><last>' chain -j -b - <"$work/mixed"
printf '%s\n' 'dev one' '' 'statistic qp bnid' 'dev fail' "dev 'open" '-b x' 'dev two' >"$work/bad"
refuses 'an error names its file and line' "rdma: $work/bad:3: unknown command" chain -b "$work/bad"
is 'and ends the batch' "$out" '<dev><one>'
refuses '-f goes on, and still fails' ':3: *:4: the command ended with status 3*:5: a quote*:6: *cannot run another' \
	chain -f -b "$work/bad"
like 'to the end' "$out" '*<dev><two>'
run chain -b - <<<'dev fail'
is "without it, another rdma's status is kept" "$status" 3
prints 'rdmastat takes bare commands and whole ones' '*link_downed*symbol_error*VL15_dropped*' \
	rdmastat -b - <<<$'explain link_downed\nstatistic explain symbol_error\nrdmastat explain VL15_dropped'
refuses 'a # that cuts a name short' ':1: the # after "job" starts a comment' rdmastat -b - <<<'qp unbind comm job#1 qp-type UD'
prints 'an ideographic space' 'name web * tcp dst_port 80/*' rdmastat -b - <<<$'flow\xe3\x80\x80count dry-run name web\xe3\x80\x80tcp dport 80#web'
refuses 'an endless line is refused at once' ':1: the line is longer than 65536 bytes' \
	bash -c "tr '\\0' x </dev/zero | rdma -f -b -"
refuses 'no such batch file' 'cannot open the batch file*No such file' rdma -b "$work/none"
refuses 'a folder' 'cannot read: Is a directory' rdma -b "$work"

cp "$rdma" "$work/alone/rdmastat"
refuses 'a missing companion is named, and not sought on PATH' 'needs the program rdmastat-top' "$work/alone/rdmastat" top
run bash -c "readelf -d rdma/rdma | sed -n 's/.*NEEDED.*\\[\\(.*\\)\\.so.*/\\1/p' | sort | xargs"
is 'the program links three libraries' "$out" 'libbsd libc libmnl'

complete_in_bash() {
	# shellcheck disable=SC2016
	bash -c '. packaging/completion.bash; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		_rdmastat; echo "${COMPREPLY[*]}"' - "$@"
}
prints 'bash completes objects' statistic complete_in_bash rdma st
prints 'commands' 'mode map' complete_in_bash rdma -j statistic qp m
prints 'keywords not yet given' 'lqpn' complete_in_bash rdmastat qp bind link x/1 l
prints 'values' 'UC UD' complete_in_bash rdmastat qp show qp-type U
prints 'options' '-json' complete_in_bash rdmastat qp -j
prints 'and one with no letter' '-csv' complete_in_bash rdmastat qp -c
# shellcheck disable=SC2016
prints 'zsh completes too' 'mode map' zsh -fc 'compadd() { shift; echo "$@"; }
	words=(rdmastat qp m) CURRENT=3 PREFIX=m; complete() { . packaging/completion.zsh; }; complete'

manual=$(mandoc -T ascii -O width=400 man/*.8 | col -b)
undocumented=()
for group in '' qp flow; do
	for command in $(rdmastat --complete $group ''); do
		[ "$command" != explain ] || continue
		for word in "$command" $(rdmastat --complete $group "$command" '' | grep -vE '^[A-Z_0-9]+$'); do
			[[ $manual =~ [^a-z]"$word"[^a-z] ]] || undocumented+=("$word")
		done
	done
done
is 'the manual has every word of the grammar' "${undocumented[*]}" ''
missing=()
while read -r page; do
	[ -e "man/$page.8" ] || missing+=("$page")
done < <({
	for command in 'qp follow' flow top check export report record locate fleet; do
		# shellcheck disable=SC2086 # a command may have two words
		rdmastat $command help
	done
	echo "$manual"
} | grep -oP 'rdmastat-[a-z]+(?=\(8\))' | sort -u)
is 'and every page that it or the help names exists' "${missing[*]}" ''
finish
