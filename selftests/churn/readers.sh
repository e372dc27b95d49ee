# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The readers and loads that run during churn. Each has a name, a session and /tmp/NAME.log.
# GPUs are numbered as in the VM's list of chips, since their cards change.

addresses=(0000:00:02.0 0000:00:03.0) engines=(gfx rcs)
# shellcheck disable=SC2034
readers=(cat blocked0 blocked1 perf0 perf1 top serve record)
declare -A pids

card_of() {
	local nodes=("/sys/bus/pci/devices/${addresses[$1]}"/drm/card*)

	echo "${nodes[0]##*card}"
}

become() {
	local gpu=${1: -1}

	case $1 in
	cat) exec setsid sh -c 'while :; do cat /sys/class/drm/card*/gpu_busy; sleep 0.7; done' ;;
	blocked?) CARD=$(card_of "$gpu") exec setsid use-gpu until-gone ;;
	perf?) exec setsid perf stat -a -I 1000 -x, -e "gpubusy/busy,gpu=$(card_of "$gpu")/" ;;
	top) exec setsid gpubusy top -s 100 ;;
	serve) exec setsid gpubusy serve ;;
	record) exec setsid gpubusy record -f -s 100 -o /tmp/churn.data ;;
	load?) exec setsid gpu-load -q 2 "${engines[gpu]}" 200000 0 100000 \
		/dev/dri/"$(basename "/sys/bus/pci/devices/${addresses[gpu]}"/drm/renderD*)" ;;
	esac
}

stop() {
	local name

	for name; do
		[ -n "${pids[$name]-}" ] || continue
		# It may not have its own session yet.
		kill -KILL -- "${pids[$name]}" "-${pids[$name]}" 2>/dev/null
		wait "${pids[$name]}" 2>/dev/null
		pids[$name]=
	done
}

restart() {
	local name

	stop "$@"
	for name; do
		[ "$name" = cat ] || : >"/tmp/$name.log"
		become "$name" >>"/tmp/$name.log" 2>&1 &
		pids[$name]=$!
	done
}

is_running() {
	kill -0 "${pids[$1]}" || { echo "$1 has ended:" && tail -n 5 "/tmp/$1.log" && false; }
}

above_half() {
	local busy

	busy=$(<"/sys/class/drm/card$(card_of "$1")/gpu_busy") && echo "GPU $1 reads $busy" &&
		[ "$busy" -gt 50 ]
}

# The loads are back to back.
reads_busy() {
	within 30 above_half "$1"
}

# served GPU STATE
served() {
	curl -sS http://127.0.0.1:9847/metrics >/tmp/metrics &&
		grep -qx "gpubusy_state{gpu=\"${addresses[$1]}\",state=\"$2\"} 1" /tmp/metrics
}

# In what top has printed since the mark.
top_shows() {
	tail -c "+$2" /tmp/top.log | grep -aE "^card$(card_of "$1") active (100|[5-9][0-9])%"
}

is_measured() {
	local mark

	# A register read is slow here.
	echo 100 >"/sys/class/gpubusy/gpubusy$(card_of "$1")/sample_hz" || return
	mark=$(($(stat -c %s /tmp/top.log) + 1))
	reads_busy "$1" && within 30 served "$1" active && within 30 top_shows "$1" $mark
}

cat_was_answered() {
	grep -cx '[0-9]*' /tmp/cat.log &&
		! grep -vxE '[0-9]{1,2}|100|cat: .*: No such (device|file or directory)' /tmp/cat.log
}

recording_is_whole() {
	within 60 test -s /tmp/churn.data && is_measured 1 && kill -TERM "${pids[record]}" &&
		wait "${pids[record]}" && gpubusy report -i /tmp/churn.data >/tmp/report 2>&1
	cat /tmp/record.log /tmp/report
	grep -q "${addresses[0]}" /tmp/report && grep -q "${addresses[1]}" /tmp/report
}
