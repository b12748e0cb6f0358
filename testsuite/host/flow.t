#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What "flow count" does before it needs a device: dry-run, rules files and refusals.
. testsuite/tap.sh

dry=(rdma statistic flow count dry-run)
rules=$tap_scratch/rules

# specs WORDS WANTED...: the flows of a match, one for each WANTED.
specs() {
	local words wanted
	read -ra words <<<"$1"
	printf -v wanted 'name n priority 0 type normal flags dont-trap %s count \n' "${@:2}"
	prints "${1:-no match}" "${wanted%$'\n'}" "${dry[@]}" name n "${words[@]}"
}

specs '' eth
specs 'src_mac 02-AB-00-00-00-01 dst_mac 0200.5e10.00ff vlan_id 0100 ethertype arp' \
	'eth src_mac 02:ab:00:00:00:01/ff:ff:ff:ff:ff:ff dst_mac 02:00:5e:10:00:ff/ff:ff:ff:ff:ff:ff vlan_tag 100/0x0fff ether_type 0x0806/0xffff'
specs 'src_ip 10.1.2.3/12 tos 0x10 tcp sport 80' \
	'eth ipv4 src_ip 10.0.0.0/255.240.0.0 tos 0x10/0xff tcp src_port 80/0xffff'
specs 'DST_IP 2001:DB8::1/33' 'eth ipv6 dst_ip 2001:db8::/ffff:ffff:8000::'
specs 'dscp ef' 'eth ipv4 tos 0xb8/0xfc' 'eth ipv6 traffic_class 0xb8/0xfc'
specs 'dscp 26 ethertype ip' 'eth ether_type 0x0800/0xffff ipv4 tos 0x68/0xfc'
specs 'udp dport 5000-5010' 'eth udp dst_port 5000/0xfff8' 'eth udp dst_port 5008/0xfffe' \
	'eth udp dst_port 5010/0xffff'
specs 'udp dport 0-65535' 'eth udp'
specs 'vni 42' 'eth udp dst_port 4789/0xffff vxlan tunnel_id 42/0xffffff'
specs 'vni 42 dport 8472' 'eth udp dst_port 8472/0xffff vxlan tunnel_id 42/0xffffff'

prints 'the words make a name, and the link need not exist' 'name udp,dport=53 priority 9 *' \
	"${dry[@]}" link nosuch/1 UDP dport 53 priority 9
run rdma -j statistic flow count dry-run name $'"\e\xff' dst_ip 10.0.0.0/8 tcp dport 80
json 'JSON' . '[{"name":"\"\u001b�","priority":0,"type":"normal","flags":"dont-trap","specs":[{"type":"eth"},{"type":"ipv4","dst_ip":{"value":"10.0.0.0","mask":"255.0.0.0"}},{"type":"tcp","dst_port":{"value":80,"mask":65535}},{"type":"count"}]}]'
run "${dry[@]}" udp dport 4791
like 'RoCE gets a warning' "$status:$err" '0:rdma: warning: "udp dport 4791" will probably count nothing*'
works 'TCP on that port gets none' "${dry[@]}" tcp dport 4791

while IFS='|' read -r line message; do
	read -ra words <<<"$line"
	refuses "$line" "$message" "${dry[@]}" "${words[@]}"
done <<'CASES'
src_ip 10.0.0.1 dst_ip ::1|"src_ip 10.0.0.1" is IPv4, but "dst_ip ::1" is IPv6
ethertype ipv6 dst_ip 10.0.0.1|"ethertype ipv6" is IPv6, but "dst_ip 10.0.0.1" is IPv4
ethertype arp udp|"udp" needs IP, which "ethertype arp" is not
dport 80|"dport" needs a protocol
tcp udp|"tcp" and "udp" cannot be used together
tos 1 dscp 1|"tos" and "dscp" cannot
tcp vni 1|"tcp" and "vni" cannot
udp sport 1 sport 2|"sport" is given twice
udp dport 65536|dport: 65536 is out of range
udp dport 9-8|runs backwards
udp dport 80,443|neither one port nor one range
vlan_id 4096|vlan_id: 4096 is out of range
vni 16777216|vni: 16777216 is out of range
tos 256|tos: 256 is out of range
dscp 64|dscp: 64 is out of range
ethertype 0800|with the 0x
ethertype 0x8100|use "vlan_id N"
src_ip 10.0.0|src_ip: "10.0.0" is not an address
src_ip 10.0.0.0/33|prefix length: 33 is out of range
src_ip 10.0.0.0/|prefix length: a number is missing
dst_mac 02:00:00:00:00|is not a MAC address
dst_mac 02:00:00:00:00:011|is not a MAC address
rules some.rules udp|"rules" and "udp" cannot
rules some.rules name n|"rules" and "name" cannot
rules /no/such|cannot open the rules file "/no/such": No such file
rules /|/:1: cannot read: Is a directory
rules /dev/null|/dev/null holds no rules
CASES
refuses 'counting needs a link' '"link DEV/PORT" or "dev DEV" is missing' rdma -j statistic flow count udp
is 'and JSON stays valid' "$out" '[]'
to_full_disk() { "$@" >/dev/full; }
refuses 'a failed write' 'cannot write the output' to_full_disk "${dry[@]}"

printf 'name web tcp dport 80\nname web tcp dport 443\nname Blue vlan_id 7\n' >"$rules"
run "${dry[@]}" rules "$rules" priority 3
clean=$out
like 'names that overlap get different priorities' "$clean" \
	$'name web priority 4 *\nname web priority 4 *\nname Blue priority 3 *'
printf '\xef\xbb\xbf# tenants\r\n\r\nNAME\tweb\tTCP DPORT 80 # http\r\n  tcp dport 443 name "web"\r\n\t\r\nName Blue VLAN_ID 7' >"$rules"
prints 'a file from Windows reads like a clean one' "$clean" "${dry[@]}" rules "$rules" priority 3
prints 'and so does stdin' "$clean" "${dry[@]}" rules - priority 3 <"$rules"
refuses 'priorities past the last' "$rules:*no priority is left*lower \"priority\"" \
	"${dry[@]}" rules "$rules" priority 15

while IFS='|' read -r line message; do
	printf 'name good udp\n\n%s\nname good tcp\n' "$line" >"$rules"
	run "${dry[@]}" rules "$rules"
	like "in a file: ${line:0:40}" "$status:$out:$err" "1::rdma: $rules:3: $message*"
done <<CASES
udp dport 1|the rule has no name
name|"name" needs a value
name "" udp|"name" needs a value
name a name b|"name" is given twice
name a udp dst_port 1|unknown keyword "dst_port"
name a udp dport|"dport" needs a value
name two words udp|unknown keyword "words"*needs quotes
name "a udp|a quote is not closed
name job#1 tcp dport 80|the # after "job" starts a comment, which hides "1 tcp dport 80"*quotes
name job #1 tcp dport 80|the # after "job"
name C# udp|the # after "C"
udp name job#2|the # after "job"
name $(printf '%0129d' 0)|the name is longer than 128 bytes
CASES

while IFS='|' read -r line wanted; do
	printf '%b\n' "$line" >"$rules"
	run rdma -j statistic flow count dry-run rules "$rules"
	json "as it was meant: $line" '.[0] | "\(.name) \(.specs[1].dst_port.value)"' "$(printf %b "$wanted")"
done <<'CASES'
name web tcp dport 80#web|web 80
name web tcp dport 80#2, was dport 81|web 80
tcp dport 80 name web#http|web 80
name total # was tcp dport 80|total null
name "job#1" tcp dport 80|job#1 80
name web\xe3\x80\x80tcp\xe3\x80\x80dport\xe3\x80\x8080|web 80
name\xe2\x80\x83web\xe2\x80\x8b\xe2\x80\xafTCP dport 80\xe3\x80\x80|web 80
name web\xa0tcp\xa0dport\xa080|web 80
name voil\xc3\xa0 tcp dport 80|voil\xc3\xa0 80
name web\xe3\x80\x80server tcp dport 80|web\xe3\x80\x80server 80
name "web\xe3\x80\x80tcp"|web\xe3\x80\x80tcp null
CASES

printf 'name n%d udp\n' {1..17} >"$rules"
refuses '17 names for one packet' "$rules:17: no priority is left for \"n17\"" "${dry[@]}" rules "$rules"
for port in {1..4096}; do echo "name n$port udp dport $port"; done >"$rules"
run rdma -j statistic flow count dry-run rules "$rules"
json 'as many rules as the limit' '[length, (map(.priority) | unique)]' '[4096,[0]]'
refuses 'an endless file stops at the limit' 'stdin:4097: there are more than 4096 rules' \
	"${dry[@]}" rules - < <(yes 'name n udp' 2>/dev/null)
refuses 'and so do its flows' 'stdin:19: the rules expand into more than 16384 flows' \
	"${dry[@]}" rules - < <(yes 'name n udp sport 1-65534 dport 1-65534' 2>/dev/null)

finish
