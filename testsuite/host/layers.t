#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The check of what each folder may use, on small trees that keep its rules or break one.
. testsuite/tap.sh

layers=$PWD/testsuite/layers

# judge [FILE TEXT]...: builds a tree of these files and a few sound ones, and checks it.
judge() (
	set -- include/base/clock.h 'int now(void);' lib/base/clock.c $'#include "base/clock.h"\nint now(void) { return 0; }' \
		include/kernel/ask.h 'int ask(void);' lib/kernel/ask.c 'int ask(void) { return 0; }' \
		lib/sample/sum.c 'int sum(void) { return 0; }' rdma/top/draw.c 'int draw(void) { return 0; }' \
		rdma/main.c 'int ask(void), sum(void); int main(void) { return ask() + sum(); }' "$@"
	cd "$(mktemp -dp "$tap_scratch")" || exit
	while (($#)); do
		mkdir -p "${1%/*}" "objects/${1%/*}"
		echo "$2" >"$1"
		[[ $1 == *.h ]] || cc -Iinclude -c -o "objects/${1%.c}.o" "$1" || exit 2
		shift 2
	done
	"$layers" objects
)
finds() { run judge "${@:3}" && like "$1" "$status:$out" "1:$2"; }
calls() { echo "int $2(void); int $1(void) { return $2(); }"; }

prints 'a sound tree passes' '' judge lib/source/live.c "#include \"kernel/ask.h\"
$(calls live now)"
finds 'an include against the order' 'lib/model/a.c: model may not use kernel (#include)' \
	lib/model/a.c '#include "kernel/ask.h"'
finds 'a call with no include' 'rdma/output/a.c: rdma/output may not use kernel (ask)' \
	rdma/output/a.c "$(calls a ask)"
finds 'a source that uses the sample' 'lib/source/a.c: source may not use sample (sum)' \
	lib/source/a.c "$(calls a sum)"
finds 'one companion that uses another' 'rdma/serve/a.c: rdma/serve may not use rdma/top (draw)' \
	rdma/serve/a.c "$(calls a draw)"
finds 'a clock in the sample' 'lib/sample/a.c: sample may not use lib/base/clock.c (now)' \
	lib/sample/a.c "$(calls a now)"
finds 'a system call in a health rule' 'lib/health/a.c: health may not call kill' \
	lib/health/a.c "$(calls a kill)"
finds 'a circle of objects' 'a circle: lib/kernel/?.c -> lib/kernel/?.c -> lib/kernel/?.c -> lib/kernel/?.c' \
	lib/kernel/a.c "$(calls a b)" lib/kernel/b.c "$(calls b c)" lib/kernel/c.c "$(calls c a)"
finds 'a circle of headers' 'a circle: include/base/?.h -> include/base/?.h -> include/base/?.h' \
	include/base/a.h '#include "base/b.h"' include/base/b.h '#include "base/a.h"'
tangle=(include/kernel/all.h "$(printf 'int %s(void);\n' a b c d e)" lib/kernel/e.c
	$'#include "kernel/all.h"\nint e(void) { return 0; }')
for name in a b c d; do tangle+=("lib/kernel/$name.c" $'#include "kernel/all.h"\n'"$(calls $name e)"); done
finds 'files that call each other through one header' \
	'a circle: 4 files call each other through include/kernel/all.h' "${tangle[@]}"
finish
