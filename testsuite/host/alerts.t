#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The alert rules fire when they should, and they and the dashboard name only what the exporter can give.
. testsuite/tap.sh

rules=packaging/alerts.yml

prints 'promtool accepts the rules' '*SUCCESS*' promtool check rules --lint=all --lint-fatal $rules
prints 'they fire when they should, and only then' '*SUCCESS*' \
	promtool test rules packaging/alerts_test.yml

alerts=$(sed -n 's/.*- alert: //p' $rules | sort)
is 'each one is tested' "$(sed -n 's/.*- alertname: //p' packaging/alerts_test.yml | sort -u)" "$alerts"
is 'each one is documented' "$(grep -oE 'Rdma[A-Z]\w+' docs/monitoring.md | sort -u)" "$alerts"

# A counter of a driver is known by the catalogue's name; any other metric is in the source.
known=$(grep -ohE '"[^"]+"' lib/model/catalogue_table.c rdma/metrics/*.c lib/model/facts.c | tr 'A-Z ' 'a-z_')
unknown=''
while read -r name; do
	stem=${name#rdma_} stem=${stem%_total}
	printf -v spellings '"%s"\n' "$name" "$stem" "${stem#netdev_}" "${stem#process_}" "${stem#pcie_}"
	grep -qxF "${spellings%$'\n'}" <<<"$known" || unknown+=" $name"
done < <(grep -oE '\brdma_\w+[a-z]\b' -h $rules packaging/dashboard.json | sort -u)
is 'each metric exists' "$unknown" ''

finish
