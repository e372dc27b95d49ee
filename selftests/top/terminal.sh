# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Drives a program in tmux. Patterns are extended regular expressions; ".*" stays in one line.

# A server that outlives each window.
start_terminal() {
	tmux -u -f /dev/null new-session -d -s keep sleep infinity
}

# launch COLUMNS LINES COMMAND: when it ends, "exit=N" and whether the modes are as before follow.
launch() {
	tmux kill-session -t test 2>/dev/null
	tmux new-session -d -s test -x "$1" -y "$2" /bin/sh -c "trap : INT QUIT; modes=\$(stty -g); $3
		echo exit=\$? \$([ \$(stty -g) = \$modes ] && echo sane); sleep infinity"
}

press() {
	tmux send-keys -t test "$@"
}

# matches PATTERN...: each is on the screen, or with a leading ! is not. "\n" joins lines.
matches() {
	local pattern

	# shellcheck disable=SC2086
	screen=$(tmux capture-pane -p -t test ${capture_flags-})
	for pattern; do
		pattern=${pattern//\\n/$'\n'}
		pattern=${pattern//.\*/[^$'\n']*}
		if [[ $pattern == '!'* ]]; then
			[[ $screen =~ ${pattern#!} ]] && return 1
		else
			[[ $screen =~ $pattern ]] || return 1
		fi
	done
	return 0
}

shows() {
	within 15 matches "$@" && return
	printf 'wanted: %s\n' "$@"
	echo "$screen"
	return 1
}

# With the escape sequences of colours.
shows_styled() {
	capture_flags=-e shows "$@"
}

# after KEYS PATTERN...: the keys are separated by spaces.
after() {
	local keys

	read -ra keys <<<"$1"
	press "${keys[@]}"
	shows "${@:2}"
}

quits() {
	after "${1-q}" 'exit=0 sane' && equal "$(tmux display -p -t test '#{alternate_on}#{cursor_flag}')" 01
}
