# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the Intel tests and benchmark share. Most functions act on the GPU that "use" chose.
. selftests/lib.sh
seen=

# In the order of the models' truth, and then as gpu-load names them.
all_engines=(rcs0 bcs0 vcs0 vecs0 vcs1)
load_names=(rcs bcs vcs vecs vcs1)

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

# The checks below judge $seen, the output of count-during and gpu-truth.

# allow_for_lateness MS: sets the tolerance, in ms, for a command that would ideally take this long.
# A busy host delays interrupts and timers, which the drivers' counters then include or miss.
allow_for_lateness() {
	tolerance=$((60 + $(true_ms wall) - $1))
}

# true_ms NAME
true_ms() {
	echo $(($(field "$1_us" "$seen") / 1000))
}

# counted NAME MS [FACTOR]
counted() {
	near "$(field "$1" "$seen")" $(($2 * ${3:-1})) $((tolerance * ${3:-1}))
}

# counted_up_to NAME MS MORE_MS [FACTOR]: anywhere from MS to MS + MORE_MS.
counted_up_to() {
	local half=$(($3 / 2))
	local tolerance=$((tolerance + ${half#-}))

	counted "$1" $(($2 + half)) "${4-}"
}

measured_ms() {
	field measured "$seen" | cut -d. -f1
}

# engines_match_truth PREFIX
engines_match_truth() {
	local i

	equal "$(field jobs "$seen")" ${#engines[@]} || return
	for i in "${!engines[@]}"; do
		counted "$1.${engines[i]}" "$(true_ms "busy$i")" || return
	done
}

# Our span is a few ticks longer than the truth's, and the GPU may or may not sleep through those.
rc6_matches_truth() {
	counted_up_to residency.rc6 $(($(true_ms wall) - $(true_ms awake))) \
		$(($(measured_ms) - $(true_ms wall)))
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
	within 30 is_suspended && echo $(($(<"$power/runtime_active_time") - before))
}

# sleeps_undisturbed HZ
sleeps_undisturbed() {
	local active seen

	within 30 grep -qx suspended "$ours/state" || return
	active=$(<"$power/runtime_active_time")
	seen=$(gpu-truth count-during "$card" "$1" sleep 1)
	equal "$(field reads "$seen") $(field writes "$seen") $(field samples "$seen")" '0 0 0' &&
		equal "$(field engine.rcs0 "$seen")" 0.0 &&
		near "$(field residency.rc6 "$seen")" "$(field measured "$seen")" 400 &&
		equal "$(<"$power/runtime_active_time") $(<"$drm/gpu_busy")" "$active 0"
}

reads_full_load() {
	local load status

	echo 200 >"$ours/window_ms"
	gpu-load -q 2 rcs 200000 0 60 "$node" &
	load=$!
	within 30 grep -qxE '9[5-9]|100' "$drm/gpu_busy"
	status=$?
	kill $load
	within 30 grep -qx 0 "$drm/gpu_busy" && return $status
}

unbind() {
	echo "$GPU" >"$drm/device/driver/unbind" && [ ! -e "$ours" ]
}
