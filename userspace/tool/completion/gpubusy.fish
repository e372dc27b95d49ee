# SPDX-License-Identifier: GPL-2.0-only
# The tool itself says what may come next.
function __gpubusy_complete
	set -l words (commandline -opc)
	set -l typed (commandline -ct)
	set -l lines ($words[1] complete $words[2..] "$typed" 2>/dev/null)
	switch "$lines[1]"
	case :file
		__fish_complete_path "$typed"
	case ':command *'
		set -l first (math (string split ' ' $lines[1])[2] + 2)
		complete -C (string join -- ' ' (string escape -- $words[$first..]) "$typed")
	case '*'
		string join -- \n $lines
	end
end
complete -c gpubusy -f -a '(__gpubusy_complete)'
