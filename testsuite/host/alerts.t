#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The alerts have the counters of the catalogue and the limits of "check", and the dashboard names
# only what exists. "alerts.t rewrite" brings the end of alerts.yml up to date with the catalogue.
. testsuite/tap.sh

rules=packaging/alerts.yml
dashboard=packaging/dashboard.json
wanted=$(sed '/- name: rdmastat-counters$/,/rules:$/{/rules:$/q}' $rules && build/tools/alert_rules records)
[ "${1-}" != rewrite ] || echo "$wanted" >$rules
is 'the recording rules are those of the catalogue' "$(diff $rules - <<<"$wanted")" ''

prints 'promtool accepts the rules' '*SUCCESS*' promtool check rules --lint=all --lint-fatal $rules
prints 'they fire when they should, and only then' '*SUCCESS*' \
	promtool test rules packaging/alerts_test.yml
cp $rules "$tap_scratch"
build/tools/alert_rules cases >"$tap_scratch/cases.yml"
prints 'each counter gets the level that check gives it' '*SUCCESS*' \
	promtool test rules "$tap_scratch/cases.yml"

alerts=$(sed -n 's/.*- alert: //p' $rules | sort -u)
is 'each alert is tested' "$(sed -n 's/.*- alertname: //p' packaging/alerts_test.yml | sort -u)" "$alerts"
is 'each one is documented' "$(grep -oE 'Rdma[A-Z]\w+' docs/monitoring.md | sort -u)" "$alerts"

queries=$(sed '/- name: rdmastat-counters$/q' $rules | grep -v '^ *#' && jq -r '.. | .expr? // empty' $dashboard)
# names_in TEXT REGEX: the words that match, once each.
names_in() { grep -oP "$2" <<<"$1" | tr '|' '\n' | sort -u; }
records=$(build/tools/alert_rules records)
is 'each signal that a query names is recorded' "$(comm -23 <(names_in "$queries" 'signal=~?"\K[^"]+') \
	<(names_in "$records" 'signal: \K\w+'))" ''
is 'and so is each series of a rule' "$(comm -23 <(names_in "$queries" '\w+:rdma_\w+:\w+') \
	<(names_in "$(<$rules)" 'record: \K.*'))" ''
known=$(grep -ohP '"\K[a-z_]+(?=")' rdma/metrics/*.c lib/model/facts.c | sed 'p; s/.*/rdma_&\nrdma_&_total/')
is 'each metric exists' "$(comm -23 <(names_in "$queries" '(?<![:\w])rdma_\w+[a-z]\b') \
	<(names_in "$records"$'\n'"$known" '\brdma_\w+'))" ''
# Those would miss a vendor that the catalogue gains. Pause has common names on all vendors.
is 'the dashboard picks no counters of its own' "$(comm -12 <(names_in "$(<$dashboard)" '\brdma_\w+') \
	<(names_in "$records" '\brdma_\w+_total') | grep -v pause_duration)" ''
is "no query matches names by a pattern, which some servers refuse" "$(grep __name__ <<<"$queries")" ''

finish
