# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the Intel tests and benchmark share. Most functions act on the GPU that "use" chose.
. selftests/lib.sh

# In the order of the models' truth, and then as gpu-load names them.
all_engines=(rcs0 bcs0 vcs0 vecs0 vcs1)
load_names=(rcs bcs vcs vecs vcs1)

# In ms, for a busy host. The tests' jobs differ by 300.
# shellcheck disable=SC2034
tolerance=140

# use CARD
# shellcheck disable=SC2034
use() {
	card=$1 drm=/sys/class/drm/card$1 ours=/sys/class/gpubusy/gpubusy$1
	node=/dev/dri/renderD$((128 + $1)) power=$drm/device/power
	GPU=$(basename "$(readlink -f "$drm/device")")
	export GPU
	case $(<"$drm/device/device") in
	0x0112) chip=sandybridge engines=("${all_engines[@]:0:3}") ;;
	0x0412) chip=haswell engines=("${all_engines[@]:0:4}") ;;
	0x1912) chip=skylake engines=("${all_engines[@]:0:4}") ;;
	0x9a49) chip=tigerlake engines=("${all_engines[@]}") ;;
	esac
}

# load_engines JOB_MS PERIOD_MS COUNT: prints a command that loads each engine for longer than the
# one before, so that none can be taken for another.
load_engines() {
	local i

	for i in "${!engines[@]}"; do
		echo "gpu-load -n $3 ${load_names[i]} $(((i + 1) * $1))000 ${2}000 0 $node &"
	done
	echo wait
}

# true_ms NAME OUTPUT
true_ms() {
	echo $(($(field "$1_us" "$2") / 1000))
}

# engines_match_truth PREFIX TOLERANCE_MS OUTPUT, which is that of count-during and gpu-truth
engines_match_truth() {
	local i truth

	for i in "${!engines[@]}"; do
		truth=$(true_ms "busy$i" "$3")
		[ "$truth" -gt "$2" ] && near "$(field "$1.${engines[i]}" "$3")" "$truth" "$2" || return
	done
}

has_only_its_engines() {
	equal "$(ls "$ours/engines")" "$(printf '%s\n' "${engines[@]}" | sort)"
}

is_suspended() {
	[ "$(<"$power/runtime_status")" = suspended ]
}

has_no_users() {
	equal "$(<"/sys/module/$1/refcnt")" 0
}

# Reads every GPU's gpu_busy three times a second, until killed.
poll_gpu_busy() {
	while cat /sys/class/drm/card?/gpu_busy >/dev/null; do
		sleep 0.33
	done
}

# Prints the ms for which a job kept the GPU up, with a delay longer than any reader's period.
time_to_suspend() {
	local before

	echo 500 >"$power/autosuspend_delay_ms"
	echo auto >"$power/control"
	gpu-load -n 1 rcs 1000 0 0 "$node"
	before=$(<"$power/runtime_active_time")
	within 3 is_suspended && echo $(($(<"$power/runtime_active_time") - before))
}

# sleeps_undisturbed HZ
sleeps_undisturbed() {
	local active seen

	within 5 grep -qx suspended "$ours/state" || return
	active=$(<"$power/runtime_active_time")
	seen=$(gpu-truth count-during "$card" "$1" sleep 1)
	equal "$(field reads "$seen") $(field writes "$seen") $(field samples "$seen")" '0 0 0' &&
		equal "$(field engine.rcs0 "$seen")" 0.0 &&
		near "$(field residency.rc6 "$seen")" "$(field measured "$seen")" 50 &&
		equal "$(<"$power/runtime_active_time") $(<"$drm/gpu_busy")" "$active 0"
}

reads_full_load() {
	local load busy

	gpu-load -n 1 rcs 1000000 0 0 "$node" &
	load=$!
	within 5 grep -qx active "$ours/state"
	echo 200 >"$ours/window_ms"
	within 1 grep -qxE '9[5-9]|100' "$drm/gpu_busy"
	busy=$?
	wait $load && return $busy
}

unbind() {
	echo "$GPU" >"$drm/device/driver/unbind" && [ ! -e "$ours" ]
}
