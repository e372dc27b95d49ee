# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the AMD tests and their benchmark share. Everything acts on the GPU that "use" chose.
# shellcheck source=selftests/lib.sh
. selftests/lib.sh

# use N: the Nth chip of the VM, from 0.
# shellcheck disable=SC2034
use() {
	export GPU=0000:00:0$(($1 + 2)).0
	pci=/sys/bus/pci/devices/$GPU
	card=$(basename "$pci"/drm/card*)
	node=/dev/dri/$(basename "$pci"/drm/renderD*)
	driver=$(basename "$(readlink "$pci/driver")")
	sysfs=/sys/class/gpubusy/gpubusy${card#card}
	stream=/dev/gpubusy${card#card}
	gpu_busy=/sys/class/drm/$card/gpu_busy
}

# reads FILE TEXT
reads() {
	equal "$(<"$1")" "$2"
}

# reads_near FILE NUMBER TOLERANCE
reads_near() {
	near "$(<"$1")" "$2" "$3"
}

# Reads gpu_busy three times a second and keeps a 1 kHz stream open, until stop_watching.
start_watching() {
	gpubusy-read -r "$stream" 1000 6000 >/tmp/stream &
	watchers=($!)
	while sleep 0.33; do
		read -r <"$gpu_busy"
	done 2>/dev/null &
	watchers+=($!)
	read -r <"$gpu_busy"
}

stop_watching() {
	kill "${watchers[@]}"
	wait "${watchers[@]}" || true
} 2>/dev/null

# grown NAME BEFORE AFTER: how much a counter grew between two lines of text.
grown() {
	echo $(($(field "$1" "$3") - $(field "$1" "$2")))
}

# Where only jobs are known, the DMA engines are one, "sdma".
engines() {
	if [ -e "$sysfs/engines/sdma" ]; then
		echo gfx sdma
	else
		echo gfx sdma0 sdma1
	fi
}

has_measured() {
	[ "$(<"$sysfs/measured_ns")" -ge "$1" ]
}

# The module's totals beside the model's, once the module has published all that has happened.
snapshot() {
	local engine

	within 10 has_measured $(($(<"$sysfs/measured_ns") + 300000000))
	for engine in $(engines); do
		echo -n "$engine=$(<"$sysfs/engines/$engine/busy_ns") "
	done
	echo "measured_ns=$(<"$sysfs/measured_ns") $(gpu-truth)"
}

# load_everything PERIOD_US COUNT: a job each period, of a different length on each engine.
load_everything() {
	local loads=() load

	gpu-load -n "$2" gfx $(($1 * 3 / 4)) "$1" 0 "$node" &
	loads+=($!)
	gpu-load -n "$2" sdma $(($1 / 2)) "$1" 0 "$node" &
	loads+=($!)
	if [ "$driver" = radeon ]; then
		gpu-load -n "$2" sdma1 $(($1 / 4)) "$1" 0 "$node" &
		loads+=($!)
	fi
	for load in "${loads[@]}"; do
		wait "$load" || return
	done
}

# compare BEFORE AFTER: prints "ENGINE MEASURED TRUE" for each engine, in percent.
compare() {
	local -A true_us
	local engine wall

	wall=$(grown wall_us "$1" "$2")
	true_us[gfx]=$(grown busy0_us "$1" "$2")
	true_us[sdma0]=$(grown busy1_us "$1" "$2")
	true_us[sdma1]=$(grown busy2_us "$1" "$2")
	true_us[sdma]=$((true_us[sdma0] + true_us[sdma1]))
	for engine in $(engines); do
		echo "$engine $(percent "$(grown "$engine" "$1" "$2") / 1000" "$wall")" \
			"$(percent "${true_us[$engine]}" "$wall")"
	done
}

# One job an engine, since a busy host delays each job's start and end.
agrees_with_truth() {
	local before after engine measured true status=0

	before=$(snapshot)
	load_everything 1200000 1 || return
	after=$(snapshot)
	while read -r engine measured true; do
		echo -n "$engine: "
		if [ "$engine" = sdma ]; then
			# The driver's own jobs for each new client count too, and are not in the truth.
			near "$measured" "$((${true%.*} + 8))" 12 || status=1
		else
			near "$measured" "$true" 8 || status=1
		fi
	done < <(compare "$before" "$after")
	[ "$(grown jobs "$before" "$after")" -gt 0 ] && return $status
}

# saw COUNTER=VALUE... -- COMMAND...: what the model must count while the command runs.
saw() {
	local wanted=() pair before after

	while [ "$1" != -- ]; do
		wanted+=("$1")
		shift
	done
	shift
	before=$(gpu-truth)
	"$@" || return
	after=$(gpu-truth)
	for pair in "${wanted[@]}"; do
		echo -n "${pair%=*}: "
		equal "$(grown "${pair%=*}" "$before" "$after")" "${pair#*=}" || return
	done
}

# Reads GRBM_STATUS as a careless monitor would, to show that the model notices.
peek() {
	busybox devmem $(($(sed -n '6s/ .*//p' "$pci/resource") + 0x8010))
}
