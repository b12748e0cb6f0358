# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The program itself knows its words and this host's links. Status 2 asks for files, 3 for commands.

_rdmastat() {
	local words status=0 current=${COMP_WORDS[COMP_CWORD]}
	local word args=() last=''
	# bash makes three words of "mlx5_0:1", so they are joined again.
	for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
		if [[ ${#args[@]} -gt 0 && -n $word && ($word == : || $last == :) ]]; then
			args[-1]+=$word
		else
			args+=("$word")
		fi
		last=$word
	done
	words=$("${COMP_WORDS[0]}" --complete "${args[@]}" 2>/dev/null) || status=$?
	COMPREPLY=()
	case $status in
	0) [ -z "$words" ] || mapfile -t COMPREPLY <<<"$words" ;;
	2) compopt -o default 2>/dev/null ;;
	3) mapfile -t COMPREPLY < <(compgen -c -- "$current") ;;
	esac
}

complete -F _rdmastat rdmastat rdma
