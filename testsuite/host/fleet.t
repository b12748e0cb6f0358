#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# "fleet read": what the real clush and pdsh print for an imagined cluster, and folders of recordings.
. testsuite/host/fleet.sh

unset PYTHONUNBUFFERED # clush must order its lines as it does for users
imagine lines 16 none - >healthy
imagine lines 16 slow-receiver - >paused

# The shells start this in place of ssh: remote FILE HOST [JQ'S OPTION].
cat >remote <<'SCRIPT'
#!/bin/bash
case $2 in
node17) printf 'ssh: connect to host %s port 22: No route to host\r\n' "$2" >&2 && exit 255 ;;
node18) echo 'bash: line 1: rdmastat: command not found' >&2 && exit 127 ;;
node19) exec sleep 100 ;;
node3) echo "Warning: Permanently added '$2' (ED25519) to the list of known hosts." >&2 ;;
node4) echo 'Welcome: [maintenance] is on Friday' ;;
esac
sed -n "s/^$2: //p" "$1" | if [ "$3" ]; then jq "$3" .; else cat; fi
SCRIPT
chmod +x remote

by_clush() { clush -n -R exec "${@:3}" -w "$1" ./remote "$2" %h; }
by_pdsh() {
	pdsh -R exec "${@:3}" -w "$1" ./remote "$2" %h </dev/null 2>errors
	cat errors
}
by_dshbak() { by_pdsh "$1" "$2" | dshbak "${@:3}"; }
judge() { "$@" 2>&1 | rdmastat fleet read -; }

run rdmastat fleet read paused
verdict=$out
is 'suspect, evidence, job, next step, and the victims in one line' "$status:$out" "2:$(
	cat <<'TEXT'
RDMA CRITICAL - 1 suspect among 16 hosts with 128 links, from 2025-12-31 23:59:55 to 2026-01-01 00:06:11: node10 mlx5_3/1
1. CRITICAL pause-source, suspect node10 mlx5_3/1, job 4700: it sends pause: tx_prio3_pause_duration 22% of the time; the median of this rail on 16 hosts is 0.03% of the time
    Cause: The host takes packets off its NIC more slowly than they arrive,
           through its PCIe, memory or NIC, or because many send to it at once.
           Switches pass the pause on to others.
    Next:  Run "rdmastat check" there, and look at its PCIe link and memory
           load.
    Victims: node[1-9,11-16] (15), with up to rx_prio3_pause_duration 60% of the time
TEXT
)"
run rdmastat -o fleet read paused
is '-o prints the first line' "$status:$out" "2:${verdict%%$'\n'*}"

for shell in by_clush 'by_clush -b' 'by_clush -B' 'by_clush -bL' 'by_clush -b --color=always' by_pdsh \
	'by_dshbak -c'; do
	read -ra words <<<"$shell"
	run judge "${words[0]}" 'node[1-18]' paused "${words[@]:1}"
	is "$shell: the same verdict" "$status:$(grep -v '^UNKNOWN silent' <<<"${out/; 2 silent/}")" "2:$verdict"
	like "$shell: and why two hosts are silent" "$out" \
		'*; 2 silent*silent node17: ssh: *No route to host*silent node18: bash: *command not found*'
done
run judge clush -n -R exec -w 'node[1-16]' ./remote paused %h -M
is 'JSON over many lines' "$out" "$verdict"
for shell in by_clush by_pdsh; do
	unknown "$shell: a host that hangs" $'\nUNKNOWN silent node19: command timeout' judge $shell node19 healthy -u 1
	unlike 'is all that is wrong' "$out" '*HOST: JSON*'
	run judge $shell 'node[1-2,5-16]' paused -N
	like "$shell -N: the JSON names its hosts" "$status:$out" '2:* among 14 hosts *: node10 mlx5_3/1*'
	unknown "$shell -N: but no error does" 'node17' judge $shell 'node[1,17]' healthy -N
done
unknown 'a silent host is no clean bill' 'no suspect among 16 hosts*; 1 silent' judge by_clush 'node[1-17]' healthy
sed '/"counted"/d; /^node[1-3]:/s/\(timeout_err":\)[0-9]*/\1900/g; /^node9:/s/]$//' healthy >timeouts
run judge by_clush 'node[1-18]' timeouts
like 'beside timeouts, a dead host is a suspect and one without rdmastat or with damaged lines is not' "$out" \
	'RDMA CRITICAL - 1 suspect *went-silent, suspect node17: *silent node9: *silent node18: *'
unknown 'clush --diff' 'the line is not' judge by_clush 'node[1-2]' healthy --diff
unknown 'a mistake in using clush' '' judge by_clush 'node[1-' healthy

run rdmastat -j fleet read - < <(cat paused && echo 'clush: node17: exited with exit code 255')
json 'JSON has the gravest first' 'map(.role) | [first, .[1], last, length]' '["suspect","victim","silent",17]'
json 'and each row its keys' \
	'map(["role", "host", "ifname", "port", "rule", "problem", "cause", "next"] - keys) | unique' '[[]]'

# same NAME COMMAND...: the lines give the same verdict after that filter.
same() {
	run rdmastat fleet read - < <("${@:2}" <paused)
	is "$1" "$status:$out" "2:$verdict"
}
same 'CRLF and a BOM' sed '1s/^/\xef\xbb\xbf/; s/$/\r/'
same 'comments, indents and empty lines' sed '1s/^/# saved\n\n/; s/^/  /'
same 'no end to the last line' head -c -1
same "clush's count of the hosts that are done" sed '3s/^/clush:  9\/16\rclush: 15\/16 write: 1 KiB\/s\r/'
same 'each line twice' sed p
same 'sorted by host' sort -s -k1,1
same 'all of it twice' cat - paused
same 'one list of all rows, with no labels' sh -c 'cut -d" " -f2- | jq -s add'

# headed BANNER: as "clush -b" prints hosts that greet with that.
headed() { awk -v banner="$1" -v rule=--------------- '{
	print rule; print substr($1, 1, length($1) - 1); print rule; print banner; print $2 }'; }
for banner in '--------------------\nAuthorized users only\n--------------------' \
	'---------------\nAuthorized users only\n---------------' '----------\nWARNING\n----------' \
	'ISO27001: all use is logged' '---------------'; do
	same "the banner $banner" headed "$banner"
done

# spoilt NAME PATTERN COMMAND...: the healthy fleet's lines give no clean bill after that filter.
spoilt() { unknown "$1" "$2" rdmastat fleet read - < <("${@:3}" <healthy); }
prints 'as they are, they do' 'RDMA OK - no suspect among 16 hosts*' rdmastat fleet read healthy
spoilt 'no lines' 'no host has samples' true
spoilt 'a cut line' 'node16: its JSON is cut short' head -c -100
spoilt "an error of pdsh's inside a line" 'append them' sed '/^node3:/s/_err"/pdsh@a: node17: timeout\n&/'
spoilt 'a damaged one' 'node1: its JSON is malformed' sed '1s/:1,/:,/'
spoilt 'other JSON' 'node1: its JSON is not that of' sed '1s/ .*/ [{"ifname":"mlx5_0","port":1}]/'
spoilt 'text for want of -j' 'node1: link mlx5_0/1' sed 's/^node1: .*/node1: link mlx5_0\/1 out_of_buffer 3/'
spoilt 'a counter that could not be read' 'node2 mlx5_0/1: a link could not be read' \
	sed '/^node2:/s/"symbol_error":[0-9]*/"symbol_error":null/'
spoilt 'lines in reverse' 'not in the order of time' tac
spoilt 'UTF-16' 'not UTF-16' iconv -t UTF-16
spoilt 'a line with no end' 'longer than 4 MiB' sh -c 'yes | tr -d "\n"'
spoilt 'too many hosts' 'over 100000 hosts' echo 'n[1-999999999]: []'
unknown 'lines outside of the range' 'no host has samples in the range' rdmastat fleet read healthy from -1m
unknown '"from" alone means until now' 'cover only' rdmastat fleet read healthy from "@$start"
unknown 'a job, where none is named' 'the input names no jobs' rdmastat fleet read - job 4700 < <(grep -v '"job"' healthy)

unknown 'a host that is expected, and printed nothing' $'1 silent\nUNKNOWN silent login1: it is expected' \
	rdmastat fleet read healthy expect 'hosts=login1,node[1-8,9-16],links=8'
prints 'a domain makes no other host' 'RDMA OK*' rdmastat fleet read - expect 'speed=100,hosts=node1.lan,node[2-16]' \
	< <(sed 's/^node2:/node2.lan:/' healthy)
unknown 'unless both have one' 'silent node2.other:' rdmastat fleet read - expect hosts=node2.other \
	< <(sed 's/^node2:/node2.lan:/' healthy)
unknown 'a list that is none' 'expect hosts: ' rdmastat fleet read healthy expect 'hosts=node[1-'
unknown 'an empty one' 'expect hosts: ' rdmastat fleet read healthy expect hosts=
unknown 'only fleet takes it' 'hosts=node1' rdmastat check expect hosts=node1
run rdmastat fleet read healthy expect links=9
like 'links are expected of each host' "$status:$out" '2:*CRITICAL expected-links, fleet-wide, on node?1-16? *8 of the 9*'

# rows FILTER: the healthy fleet's lines of "watch", after jq has changed each row.
rows() { grep -v '"counted"' healthy | cut -d' ' -f2- | jq -c "map($1)"; }
verdict_of() { run rdmastat "${@:2}" fleet read - < <(rows "$1"); }
verdict_of '.state = "INIT" | .speed = null | .delta |= map_values(0)'
like 'a fault of every host says so, and what is common to it' "$status:$out" \
	'2:*: the whole fleet*128 links are bad on 16 of 16 hosts* in INIT*Drain no*In common: the state is INIT, *the board is MT_0000000838*'
verdict_of '.delta.local_ack_timeout_err = 1' -j
json 'so do findings that have no suspect' '[length, (.[0] | .role, .rule, .counter, .amount, .fleet_wide)]' \
	'[16,"finding","retry","local_ack_timeout_err",12,true]'
verdict_of 'if .host == "node3" and .ifname == "mlx5_1" then .delta.req_cqe_error = 9 | .delta.req_cqe_flush_error = 9 else . end'
like 'flushes are no errors' "$status:$out" '0:RDMA OK*'
verdict_of 'if .host == "node3" and .ifname == "mlx5_1" and .time > 1767225900 then .removed = true | .delta = {} else . end'
like 'a row says that its link was removed' "$status:$out" '2:*hard-fault, suspect node3 mlx5_1/1: the device was removed*'
spoilt 'one of 0.2.0 only ends' "node3 mlx5_1/1: a link's samples end early" \
	rows 'select(.host != "node3" or .ifname != "mlx5_1" or .time < 1767225800)'
spoilt 'hosts that share a name' 'localhost: some of its rows*several hosts have this name' rows '.host = "localhost"'
spoilt 'a host that is a week old' 'silent node3: its samples are of another time' \
	rows 'if .host == "node3" then .time -= 604800 else . end'
spoilt 'and its faults, since its clock may only be wrong' 'silent node3: *, and show a fault then' \
	rows 'if .host == "node3" then .time -= 3600 | .delta.link_downed = 1 else . end'
spoilt 'a clock that is set back' 'no suspect*silent node3: *its clock was set back' \
	rows 'if .host == "node3" and .time > 1767225800 then .time -= 3600 else . end'
spoilt 'a gap in rows without labels' 'silent node3: nothing was recorded for a part' \
	rows '., (select(.host == "node3" and .ifname == "mlx5_7" and .time > 1767225930) |
		{gap: true, since: .time, time: (.time + 9)})'
lost='if .host == "node3" and .ifname == "mlx5_1" and .time > 1767225800 and .time <= 1767225830'
spoilt 'a counter that was reset on the way' 'silent node3 mlx5_1/1' rows "$lost then .delta.symbol_error = null else . end"
verdict_of "$lost then .delta.symbol_error = null | .age = 30 else . end"
like 'one that was only put off is in the next row' "$status:$out" '0:RDMA OK*'
spoilt 'a host with no counters' 'silent node3: there is nothing to judge' \
	rows 'if .host == "node3" then .delta = {} else . end'
spoilt 'a speed that changed and changed back' 'silent node3 mlx5_1/1' \
	rows 'if .host == "node3" and .ifname == "mlx5_1" then .speed_changes = 2 | .former_speed = .speed else . end'
spoilt '"nonzero" hides links that are down' 'leave out the "nonzero"' rows '.delta |= map_values(select(. > 0))'
run rdmastat fleet read - < <(rdmastat -j watch read "$top/testsuite/recordings/version1.rdmastat" nonzero)
like 'but not an idle one that goes down' "$status:$out" '2:*suspect node17 mlx5_1/1: the link is down*'
verdict_of 'if .host == "node3" then .delta.np_ecn_marked_roce_packets = 600000 else .delta.np_ecn_marked_roce_packets = 0 end |
	.delta.rx_packets = 3e8'
like 'marks on a few packets in a thousand are no fault' "$status:$out" '0:RDMA OK*'
run rdmastat fleet read - < <(rows '.delta.local_ack_timeout_err = 900' && echo 'Warning: added to the known hosts')
like 'without labels, a message is no suspect' "$out" 'RDMA WARNING - no suspect*silent Warning: *'
unknown 'a host that failed may have the job' 'silent node17: exited' rdmastat fleet read - job 4700 \
	< <(cat healthy && sed -n '/"counted"/d; s/^node1:/node17:/p' healthy && echo 'clush: node17: exited with exit code 1')
imagine lines 16 dead-rank - >dead
read -r host link <culprit
run rdmastat fleet read dead
like 'a dead rank is the suspect' "$status:$out" "2:*shared-peer, suspect $host $link/1, *Victims: *local_ack_timeout_err +8*"
run rdmastat fleet read - <<'LINES'
a: [{"ifname":"mlx5_0","port":1,"state":"ACTIVE","time":60,"interval":40,"delta":{"local_ack_timeout_err":8,"req_cqe_error":1}}]
a: [{"ifname":"mlx5_0","port":1,"time":61,"interval":1,"delta":{},"counted":true,"failed_qps":[{"lqpn":178,"peer":"10.0.0.2"}]}]
b: [{"ifname":"mlx5_0","port":1,"state":"ACTIVE","time":60,"interval":40,"delta":{"req_cqe_error":0},"addresses":["10.0.0.2"]}]
LINES
like 'and a QP that failed is named with its peer' "$status:$out" '2:*suspect b mlx5_0/1: *error on a mlx5_0/1: *(QP 178 to peer 10.0.0.2)*'
run rdmastat fleet read - < <(sed -E 's/"10\.[0-9]\.0\.([0-9]+)"/"lid:\1"/g; /^node10: .*addresses/s/"lid:10"/"lid:99"/'"$((${link#*_} + 1))" dead)
like 'a LID on other rails accuses no host, but is a lead' "$status:$out" \
	'2:*suspect peer lid:10: *on some fabric it is the address of node10 mlx5_0/1, *'

sed 's/^node10:/n\x07\xff\\10:/; s/"4700"/"4\\u001b[2J|\\n\\""/g' paused >odd
run rdmastat fleet read odd
like "strangers' text stays text" "$out" '*suspect n\\x07*job 4\\x1b?2J/\\x0a"*'
run rdmastat -j fleet read odd
json 'in JSON too' '.[0].job | tojson' '"4\u001b[2J|\n\""'

# Recordings
mkdir -p tree/rack1 tree/rack2/deep
imagine recordings 16 none tree/rack1
mv tree/rack1/node1?.rdmastat tree/rack2/deep
echo notes >tree/README
prints 'recordings at any depth' 'RDMA OK - no suspect among 16 hosts with 128 links*' rdmastat fleet read tree
cp tree/rack1/node2.rdmastat tree/copy
prints 'a copy counts once' 'RDMA OK - no suspect among 16 hosts with 128 links*' rdmastat fleet read tree
prints 'one recording' 'RDMA OK - no suspect among 1 host *too few hosts are like these*: node2' rdmastat fleet read tree/copy
run rdmastat fleet read "$top/testsuite/recordings/version1.rdmastat"
like 'of the first release' "$status:$out" '2:*hard-fault, suspect node17 *the link is down*'
truncate -s 3000 tree/rack1/node3.rdmastat
echo junk >tree/rack1/node20
mkdir tree/node21
unknown 'a cut one' 'silent node3: its samples end early' rdmastat fleet read tree
like 'a file that is none, and an empty folder' "$out" '*silent node21: *silent rack1/node20: *not a recording*'
mkdir hung
imagine recordings 16 hung-nic hung
echo junk >hung/notes.pdf
run rdmastat -j fleet read hung
json 'a stray file is never a suspect' 'map(select(.role != "victim") | [.role, .host])' \
	'[["suspect","node10"],["silent","notes.pdf"]]'
unknown 'outside of the range' 'no host has samples in the range' rdmastat fleet read tree/rack2 from -1m
unknown 'no recordings' 'holds no recordings' rdmastat fleet read tree/node21
unknown 'no such path' 'cannot read gone: No such' rdmastat fleet read gone
unknown 'a recording in a pipe' 'recordings must be in a folder' rdmastat fleet read - <tree/copy

recorded=$top/testsuite/pinned/recordings
mkdir -p nested/a/b
cp tree/rack1/node1.rdmastat nested/a/00000001-20260101T000000Z.rdmastat
cp tree/rack1/node2.rdmastat nested/a/b
prints "recordings below a recorder's folder" 'RDMA OK - no suspect among 2 hosts *' rdmastat fleet read nested
for name in reboot gap; do
	run rdmastat fleet read "$recorded/$name.rdmastat"
	wanted=$status:$(sed -n 2p <<<"$out")
	run rdmastat fleet read - < <(rdmastat -j watch read "$recorded/$name.rdmastat" 2>/dev/null)
	is "a $name in lines is as in the recording" "$status:$(sed -n 2p <<<"$out")" "$wanted"
done

# Settings
mkdir settings
imagine recordings 8 settings settings
run rdmastat -j fleet read settings
settings_found 'hosts that are set up unlike the others'
json 'and the command that mends one' '.[] | select(.host == "node2") | .next' "Run \`ip link set dev eth0 mtu 9000\`."
run rdmastat -j fleet read - < <(for file in settings/*; do
	rdmastat -j watch read "$file"
	rdmastat -j qp watch by job read "$file" count 1
done)
settings_found 'in lines too'

# A peer
run rdmastat fleet read dead peer "::ffff:10.${link#*_}.0.10"
like "a peer's GID gives its host, its link and what happened" "$status:$out" \
	"2:RDMA CRITICAL - 10.${link#*_}.0.10 is node10 $link/1; 1 suspect *shared-peer, suspect node10*"
prints "others' trouble is left out" 'RDMA OK - 10.2.0.1 is node1 mlx5_2/1; no suspect concerns it, among 16 hosts*' \
	rdmastat fleet read dead peer 10.2.0.1
run rdmastat -j fleet read healthy peer 10.2.0.1
json 'JSON has a row for the owner' '.[0] | [.role, .status, .host, .ifname, .port, .peer]' '["peer","OK","node1","mlx5_2",1,"10.2.0.1"]'
prints 'a host that goes by its address' 'RDMA OK - 192.0.2.3 is 192.0.2.3;*' \
	rdmastat fleet read - peer 192.0.2.3 < <(sed 's/^node3:/192.0.2.3:/' healthy)
unknown 'an address that no host has' 'no host that answered has the address 192.0.2.1' rdmastat fleet read paused peer 192.0.2.1
unknown 'one that is none' 'node10' rdmastat fleet read paused peer node10

# Words
unknown 'no input' 'needs "prometheus URL" or "read PATH"' rdmastat fleet
unknown 'two inputs' '' rdmastat fleet read healthy prometheus 127.0.0.1:9
unknown 'match without Prometheus' 'match' rdmastat fleet read healthy match a=b
unknown 'an unknown word' 'colour' rdmastat fleet read healthy colour red
unknown 'a range that ends before it begins' '' rdmastat fleet read healthy from -1m to -2m
run rdmastat -j fleet read healthy colour red
json 'a refusal in JSON has the keys of any row' '.[0] | [.role, .host, .rule]' '["silent",null,"input"]'
columns=role,status,host,ifname,port,netns,rule,problem,cause,next,time,rank,job,victims,more_links,peer,hosts
columns+=$',suspect_rank,counter,amount,fleet_wide,common\r'
prints 'CSV has only its header for a healthy fleet' "$columns" rdmastat -csv fleet read healthy
run rdmastat -csv fleet read paused
like 'and else the rows of JSON' "$status:$out" \
	"2:$columns"$'\nsuspect,CRITICAL,node10,mlx5_3,1,,pause-source,*,1,4700,15,*\nvictim,WARNING,node1,*'
run rdmastat -csv fleet read healthy colour red
like 'a refusal too' "$status:$out" "3:$columns"$'\nsilent,UNKNOWN,,,,,input,*colour*'
run bash -c 'rdmastat fleet read healthy >/dev/full'
is 'a verdict that cannot be written is unknown' "$status" 3

finish
