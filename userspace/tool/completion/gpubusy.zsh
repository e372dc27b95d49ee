#compdef gpubusy
# SPDX-License-Identifier: GPL-2.0-only
# The tool itself says what may come next.
local -a lines
lines=(${(f)"$($words[1] complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
case $lines[1] in
:file)
	_files
	;;
:command*)
	local -i skipped=$((${lines[1]#* } + 1))
	shift $skipped words
	((CURRENT -= skipped))
	_normal
	;;
*)
	lines=(${${lines//:/\\:}/$'\t'/:})
	_describe gpubusy lines
	;;
esac
