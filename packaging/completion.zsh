#compdef rdmastat rdma
# SPDX-License-Identifier: GPL-2.0-or-later
# The program itself knows its words and this host's links. Status 2 asks for files, 3 for commands.

local found
found=$(${(Q)words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)
case $? in
0) compadd -- ${(f)found} ;;
2) _files ;;
3) _command_names -e ;;
*) return 1 ;;
esac
