# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What shell tests share. They run from the top of the checkout, and print TAP.
set -uo pipefail
checks=0 failures=0

# check NAME COMMAND...: passes if the command does, and shows its output if not.
check() {
	local name=$1 log

	shift
	log=$(mktemp)
	checks=$((checks + 1))
	if "$@" >"$log" 2>&1; then
		echo "ok $checks $name"
	else
		echo "not ok $checks $name"
		tail -n 80 "$log" | sed 's/^/# /'
		failures=$((failures + 1))
	fi
	rm -f "$log"
}

# The last line of every test.
finish() {
	echo "1..$checks"
	exit $((failures > 0))
}

# equal GOT WANTED
equal() {
	echo "got '$1', wanted '$2'"
	[ "$1" = "$2" ]
}

# near GOT WANTED TOLERANCE
near() {
	echo "got '$1', wanted $2 +- $3"
	[[ $1 =~ ^-?[0-9.]+$ && $2 =~ ^-?[0-9.]+$ ]] &&
		awk "BEGIN { exit !($1 >= $2 - $3 && $1 <= $2 + $3) }"
}

# fails_with TEXT COMMAND...: the command must fail, and say this.
fails_with() {
	local text=$1 output status=0

	shift
	output=$("$@" 2>&1) || status=$?
	echo "exit $status: $output"
	[ $status != 0 ] && [[ $output == *"$text"* ]]
}

# within SECONDS COMMAND...: waits for the command to pass.
within() {
	local end=$((SECONDS + $1 * ${SLOWDOWN:-1}))

	shift
	until "$@"; do
		[ $SECONDS -le $end ] || return 1
		sleep 0.1
	done
}

# field NAME TEXT: prints the last VALUE of "NAME=VALUE" in the text.
field() {
	[[ " $2" =~ .*[[:space:]]$1=([^[:space:]]*) ]] && echo "${BASH_REMATCH[1]}"
}

# percent PART WHOLE
percent() {
	awk "BEGIN { printf \"%.2f\", 100 * ($1) / ($2) }"
}

as_nobody() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# in_cgroup NAME COMMAND...: becomes the command, so run it in the background or in a subshell.
in_cgroup() {
	mkdir -p "/sys/fs/cgroup/$1"
	echo $BASHPID >"/sys/fs/cgroup/$1/cgroup.procs"
	exec "${@:2}"
}

# For tests that load modules, unbind, reset or suspend.
require_vm() {
	[ -n "${GPUBUSY_VM-}" ] && return
	echo "Bail out! This test runs only in the VM: use selftests/run."
	exit 1
}

# expect_warning FUNCTION: for a warning that a stock driver gives with or without gpubusy.
expect_warning() {
	require_vm
	echo "<3>vm: expected warning in $1" >/dev/kmsg
}

load_module() {
	require_vm
	modprobe drm && insmod "$MODULES/gpubusy.ko" || exit
}
