# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The tool itself says what may come next.
_gpubusy() {
	local cur words cword lines offset

	_init_completion -n : || return
	mapfile -t lines < <("$1" complete "${words[@]:1:cword}" 2>/dev/null)
	case ${lines[0]-} in
	:file)
		_filedir
		;;
	:command*)
		# Bash itself splits words at colons, so count back from the end.
		offset=$((COMP_CWORD - cword + ${lines[0]#* } + 1))
		_command_offset $offset
		;;
	*)
		COMPREPLY=("${lines[@]%%$'\t'*}")
		__ltrim_colon_completions "$cur"
		;;
	esac
}
complete -F _gpubusy gpubusy
