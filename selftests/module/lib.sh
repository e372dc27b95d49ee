# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the module's tests, its benchmarks and the demonstration share, inside the guest.
. selftests/lib.sh

# gpu_file CARD NAME
gpu_file() {
	cat "/sys/class/gpubusy/gpubusy$1/$2"
}

# is CARD NAME VALUE
is() {
	equal "$(gpu_file "$1" "$2")" "$3"
}

# truth NAME COMMAND...: prints how much that count of the model's grew during the command.
truth() {
	local name=$1

	shift
	field "$name" "$(gpu-truth "$@" | tail -n 1)"
}

# true_percent TEXT [ENGINE]: the load in a line of gpu-truth's.
true_percent() {
	percent "$(field "busy${2:-0}_us" "$1")" "$(field wall_us "$1")"
}

# sum NAME TEXT: adds up every VALUE of "NAME=VALUE" in the text.
sum() {
	grep -oP "(^| )$1=\K[0-9.]+" <<<"$2" | awk '{ sum += $1 } END { print sum + 0 }'
}

# watched CARD ENGINE COMMAND...: keeps the watch going while the command runs, and sets busy_us
# to the growth of that engine's total.
watched() {
	local file=/sys/class/gpubusy/gpubusy$1/engines/$2/busy_ns before keeper

	shift 2
	before=$(<"$file")
	while sleep 5; do read -r _ <"$file"; done >/dev/null 2>&1 &
	keeper=$!
	"$@"
	kill $keeper
	sleep 0.3
	# shellcheck disable=SC2034
	busy_us=$((($(<"$file") - before) / 1000))
}
