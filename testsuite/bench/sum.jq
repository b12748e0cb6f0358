# SPDX-License-Identifier: GPL-2.0-or-later
# By how much the counter $name grew on all links together, from an unpacked recording whose links
# stay the same. It follows rdmastat-record(8) alone. Run it with jq -n --arg name NAME.

def grow($slot; $growths):
	.next = $slot + 1
	| .column[$slot] as $column
	| if $column then .value[$slot] += $growths[$column] else . end;

def choose_movers($slot; $gaps):
	.movers[$slot] = [foreach $gaps[] as $gap (-1; . + $gap + 1)]
	| .place[$slot] as $place
	| .column[$slot] = (if $place then .movers[$slot] | index($place) else null end);

def describe($part):
	($part.slot // 0) as $slot
	| if $part.values then .place[$slot] = (.names[$part.values[0]] | index($name)) else . end;

# Takes the item at .at of a record's body, and the items that belong to it.
def take($body):
	.at as $at | $body[$at] as $item | .at += 1
	| if $item | type == "number" then
		(.movers as $movers | .next | until($movers[.] | length > 0; . + 1)) as $slot
		| .at += 1 + (.movers[$slot] | length)
		| grow($slot; $body[$at + 2:.at])
	elif $item | type == "object" then
		if $item.names then .names += [$item.names.names] else describe($item.part) end
	elif $item[0] < 0 or ($item | length) == 1 then .
	elif $item[3] | type == "array" then
		choose_movers($item[0]; $item[3]) | grow($item[0]; $item[4:])
	else grow($item[0]; $item[3:]) end;

reduce (inputs | arrays) as $body ({};
	(if $body[0] | type == "object" then { first, names: [] } else . end)
	| .at = 1 | .next = 0
	| until(.at >= ($body | length); take($body))
	| .first //= (.value | add // 0))
| (.value | add // 0) - .first
