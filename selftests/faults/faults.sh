# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Injects each fault into every chip of the VM at once, while a witness watches each through sysfs,
# the stream and perf. What the witness counted is then held against the model's truth.
# shellcheck source=selftests/amd/amd.sh
. selftests/amd/amd.sh
patience=30
least_slack_ms=$((200 + 200 * ${SLOWDOWN:-1}))

# choose N: as "use", and sets what differs from one driver to the next.
choose() {
	use "$1"
	log=/tmp/witness$1 engine=gfx sampled=yes
	[[ $driver == amdgpu || $driver == radeon ]] || engine=rcs
	# Neither xe nor Haswell has samples.
	[[ $driver != xe && $(<"$pci/device") != 0x0412 ]] || sampled=
	debugfs=/sys/kernel/debug/dri/${card#card}
}

# told PATTERN: waits for such a line from the witness.
told() {
	within "$patience" grep -qE -e "$1" "$log" && return
	echo "the witness never said $1"
	return 1
}

# last_told INTERFACE STATE
last_told() {
	[ "$(grep "^$1=" "$log" | tail -n 1)" = "$1=$2" ]
}

recovers() {
	within "$patience" last_told sysfs active && within "$patience" last_told stream active
}

# counted NAME TRUE_MS UNKNOWN_MS: what was not measured may be missing, but nothing may be added.
# The slack is for late interrupts and for the driver's own jobs, which are not in the truth.
counted() {
	local ms

	ms=$(field "$1" "$seen")
	echo "$1: $ms ms; the truth is $2, of which $3 may be unknown; the slack is $slack"
	[ "$ms" -le $(($2 + slack)) ] && [ "$ms" -ge $(($2 - $3 - slack)) ]
}

# judge TRUTH_BEFORE TRUTH_AFTER
judge() {
	local true_ms=$(($(grown busy0_us "$1" "$2") / 1000)) interface unknown status=0

	seen=$(<"$log")
	slack=$((least_slack_ms + true_ms / 10))
	echo "$seen"
	for interface in sysfs samples totals; do
		[[ $interface != samples || $sampled ]] || continue
		unknown=$(field "${interface}_unknown" "$seen")
		counted "${interface}_first" "$true_ms" "$unknown" || status=1
		counted "${interface}_others" 0 0 || status=1
	done
	counted perf "$true_ms" "$unknown" || status=1
	echo -n 'forbidden reads: '
	equal "$(grown forbidden_status_reads "$1" "$2")" 0 &&
		[[ $seen != *impossible:* ]] && return $status
}

begin_witness() {
	echo 200 >"$sysfs/window_ms"
	within "$patience" grep -qx 0 "$gpu_busy"
	truth_before=$(gpu-truth)
	: >"$log"
	witness "${card#card}" >>"$log" &
	witness=$!
	told ^sysfs=
}

end_witness() {
	kill "$witness" 2>/dev/null
	wait "$witness" && judge "$truth_before" "$(gpu-truth)"
}

# witnessed COMMAND...
witnessed() {
	local status=0

	begin_witness && "$@" || status=1
	end_witness && return $status
}

# on_each NAME COMMAND...: runs it for all chips at once, with a check for each.
on_each() {
	local name=$1 i runs=()

	shift
	for i in "${!chips[@]}"; do
		(choose "$i" && "$@") >"/tmp/run$i" 2>&1 &
		runs[i]=$!
	done
	for i in "${!chips[@]}"; do
		check "${chips[i]}: $name" show_run "${runs[i]}" "/tmp/run$i"
	done
}

show_run() {
	local status=0

	wait "$1" || status=$?
	cat "$2"
	return $status
}

one_job() {
	gpu-load -n 1 "$engine" $((3000 * least_slack_ms)) 0 0 "$node"
}

is_right() {
	echo on >"$pci/power/control"
	witnessed one_job && [ "$(field totals_unknown "$seen")" -le $((slack / 2)) ] &&
		[ "$(field samples_unknown "$seen" || echo 0)" -le $((slack / 2)) ]
}

has_more_jobs_than() {
	[ "$(field jobs "$(gpu-truth)")" -gt "$1" ]
}

# Sets load to a process whose job is running, and does not end by itself.
start_endless_job() {
	local jobs

	jobs=$(field jobs "$(gpu-truth)")
	gpu-control hang on
	gpu-load -n 1 "$engine" 1000 0 0 "$node" &
	load=$!
	within "$patience" has_more_jobs_than "$jobs"
}

# xe warns whoever is reading its counters at the moment when the chip dies.
expect_xe_warnings() {
	[ "$driver" = xe ] || return 0
	expect_warning xe_force_wake_get
	expect_warning xe_force_wake_put
}

# Where neither we nor the driver's counter read a register, nothing shows this fault.
answer_all_ones() {
	local status=0

	expect_xe_warnings
	gpu-control all-ones on
	if [[ $driver == xe || $(<"$sysfs/source") == registers ]]; then
		told sysfs=unreadable && told stream=unreadable &&
			fails_with 'Input/output error' cat "$gpu_busy" || status=1
	elif [[ $driver == i915 && $sampled ]]; then
		told stream=unreadable || status=1
	fi
	if [ "$driver" = xe ]; then
		saw writes=0 -- sleep 1.5 || status=1
	else
		sleep 1.5
	fi
	gpu-control all-ones off
	recovers && return $status
}

all_ones_while_idle() {
	witnessed answer_all_ones && equal "$(field highest_percent "$seen")" 0
}

all_ones_in_a_job() {
	start_endless_job && answer_all_ones
	local status=$?

	gpu-control hang off
	wait "$load"
	return $status
}

# The job's owner hears of the reset in a way that differs by driver, and is not ours to judge.
await_reset() {
	wait "$load"
	within "$patience" is_idle && recovers || return
	if reads "$sysfs/source" registers; then
		told stream=unreadable
	fi
}

is_idle() {
	equal "$(field busy0_us "$(gpu-truth sleep 0.1)")" 0
}

# set_heartbeat MS: i915's watchdog.
set_heartbeat() {
	[ "$driver" != i915 ] || echo "$1" >"/sys/class/drm/$card/engine/rcs0/heartbeat_interval_ms"
}

hang_until_the_watchdog() {
	local status

	set_heartbeat 500
	start_endless_job && await_reset
	status=$?
	set_heartbeat 60000
	return $status
}

# It resets at the next job. Newer kernels put this file outside the card's directory.
reset_radeon() {
	cat "$(find /sys/kernel/debug -name radeon_gpu_reset)" && gpu-load -n 1 gfx 1 0 0 "$node"
}

reset_in_a_job() {
	start_endless_job || return
	sleep 1
	case $driver in
	amdgpu) cat "$debugfs/amdgpu_gpu_recover" ;;
	radeon) reset_radeon ;;
	i915) echo 1 >"$debugfs/i915_params/reset" && echo 1 >"$debugfs/i915_wedged" ;;
	xe) echo 1 >"$debugfs/gt0/force_reset" ;;
	esac && await_reset
}

have_all_come() {
	local come=(/tmp/witness*.come)

	[ -e "${come[0]}" ] && [ ${#come[@]} = ${#chips[@]} ]
}

meet_the_others() {
	touch "$log.come"
	within "$patience" have_all_come
}

await_sleep() {
	meet_the_others && within $((3 * patience)) test -e /tmp/woken && recovers || return
	# A stream with no samples follows the ticks, which are frozen.
	[ -z "$sampled" ] || told stream=suspended
}

# QEMU's clock can wake only from S3, so the other two turn back once the devices are asleep.
sleep_system() {
	local alarm=/sys/class/rtc/rtc0/wakealarm state=$1 test=platform

	within "$patience" have_all_come
	if [ "$state" = mem ]; then
		test=none
		echo deep >/sys/power/mem_sleep && echo 0 >$alarm && echo +4 >$alarm
	fi
	echo 1 | tee /sys/module/*/parameters/pm_test_delay >/dev/null
	echo $test >/sys/power/pm_test && echo "$state" >/sys/power/state && touch /tmp/woken
}

system_sleep() {
	sleep_system "$1" &
	on_each "sleeps with the system ($1)" witnessed await_sleep
}

switch_off_and_on() {
	local switch=/sys/kernel/debug/vgaswitcheroo/switch status=0

	echo OFF >$switch && told sysfs=suspended && told stream=suspended &&
		reads "$gpu_busy" 0 && saw status_reads=0 -- sleep 1 || status=1
	echo ON >$switch && recovers && return $status
}

leave_the_bus() {
	expect_xe_warnings
	gpu-control unplug on
	told sysfs=unreadable && told stream=unreadable &&
		fails_with 'Input/output error' cat "$gpu_busy" && saw status_reads=0 -- sleep 1
}

remove_from_the_bus() {
	# The stock drivers warn in many places as they let go of a dead chip.
	expect_warning remove_store
	echo "$GPU" >/sys/module/pci_fault/parameters/disconnect &&
		echo 1 >"$pci/remove" && told stream=gone && [ ! -e "$sysfs" ] && [ ! -e "$stream" ]
}

# The truth outlives the device's files.
surprise_removal() {
	local truth_bar status=0

	truth_bar=$(sed -n '5s/ .*//p' "$pci/resource")
	begin_witness && leave_the_bus && remove_from_the_bus || status=1
	GPU=$truth_bar
	end_witness && equal "$(field highest_percent "$seen")" 0 || status=1
	gpu-control unplug off
	return $status
}

# The link fails for good, in the middle of what amdgpu takes for a reset.
fatal_pci_error() {
	echo "$GPU" >/sys/module/pci_fault/parameters/freeze &&
		told sysfs=unreadable && told stream=unreadable && saw status_reads=0 -- sleep 1
}

# first_only COMMAND: the other chips must be measured when it is over.
first_only() {
	if [ "$GPU" = 0000:00:02.0 ]; then
		"$1" && meet_the_others
	else
		meet_the_others && recovers
	fi
}

# Newer radeons free their device without shutting it down, and the next probe of any GPU trips on it.
spare_radeon_without_remove() {
	local i

	grep -qw radeon_pci_remove /proc/kallsyms && return
	for i in "${!chips[@]}"; do
		[[ ${chips[i]} != radeon* ]] || unset 'chips[i]'
	done
}

inject() {
	rm -f /tmp/woken /tmp/witness*.come
	case $1 in
	all-ones)
		on_each 'reads all ones while idle' all_ones_while_idle
		on_each 'reads all ones in a job' witnessed all_ones_in_a_job
		;;
	hang) on_each 'hangs until its watchdog resets it' witnessed hang_until_the_watchdog ;;
	reset) on_each 'is reset in a job' witnessed reset_in_a_job ;;
	mem | freeze | disk) system_sleep "$1" ;;
	removal)
		spare_radeon_without_remove
		on_each 'leaves the bus' surprise_removal
		echo 1 >/sys/bus/pci/rescan
		;;
	switch) on_each "the first chip is switched off and on" witnessed first_only switch_off_and_on ;;
	pci-error)
		# With lockdep, amdgpu finds at shutdown that another task has the lock of its reset.
		expect_warning amdgpu_pci_shutdown
		on_each "the first chip's link fails" witnessed first_only fatal_pci_error
		unset 'chips[0]'
		;;
	esac
}

# survive FAULT...
survive() {
	local fault

	load_module
	insmod "$MODULES/test-modules/pci-fault/pci-fault.ko" || exit
	# Linux 6.1's amdgpu warns when it suspends or resumes a chip that has no display.
	expect_warning drm_kms_helper_poll_disable
	expect_warning drm_kms_helper_poll_enable
	chips=()
	for _ in /sys/bus/pci/devices/*/drm; do
		choose ${#chips[@]}
		chips+=("$driver $(<"$pci/device")")
		echo on >"$pci/power/control"
		set_heartbeat 60000
		[ "$driver" != xe ] || echo 10000 >"$pci/tile0/gt0/engines/rcs/job_timeout_ms"
	done
	# This also waits for the tests that amdgpu runs a while after its probe.
	on_each 'is right at first' is_right
	for fault; do
		inject "$fault"
		on_each "is right after $fault" is_right
	done
}
