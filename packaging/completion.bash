# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The program itself knows its words and this host's links. Status 2 asks for files, 3 for commands.

_rdmastat() {
	local words status=0 current=${COMP_WORDS[COMP_CWORD]}
	words=$("${COMP_WORDS[0]}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null) || status=$?
	COMPREPLY=()
	case $status in
	0) [ -z "$words" ] || mapfile -t COMPREPLY <<<"$words" ;;
	2) compopt -o default 2>/dev/null ;;
	3) mapfile -t COMPREPLY < <(compgen -c -- "$current") ;;
	esac
}

complete -F _rdmastat rdmastat rdma
