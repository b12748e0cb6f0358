# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# A real terminal, for the tests of "top".

N=$'\n'
# shellcheck disable=SC2034
REST="[^$N]*"

term() { tmux -u -S /tmp/tmux -f /dev/null "$@"; }

# on_screen REGEX: the screen goes to $out, between newlines. $capture may hold -e, for the attributes.
# Curses sends a screen in many pieces, from the top down, so only what the pattern covers is sure
# to be drawn. To keep a whole screen, let the pattern reach its last line.
on_screen() {
	out=$N$(term capture-pane -p ${capture:+"$capture"})$N
	[[ $out =~ $1 ]]
}

# sees NAME REGEX: sooner or later.
sees() { await on_screen "$2" && pass "$1"; }
