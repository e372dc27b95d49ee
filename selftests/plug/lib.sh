# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tests of the exporter share.
. selftests/lib.sh

# start_exporter COMMAND...: runs "gpubusy serve" on a free port. Sets exporter (its PID) and target.
start_exporter() {
	local log

	log=$(mktemp)
	"$@" --listen 127.0.0.1:0 >"$log" 2>&1 &
	# shellcheck disable=SC2034
	exporter=$!
	within 30 grep -q serving "$log" || cat "$log"
	target=$(sed -n 's|.*serving http://\(.*\)/metrics|\1|p' "$log")
	rm "$log"
}

scrape() {
	curl -fsS --noproxy '*' --max-time 20 "http://$target/metrics"
}

# value PAGE NAME [TEXT...]: the value of each series of gpubusy_NAME whose labels hold every text.
value() {
	local lines text

	lines=$(grep -a "^gpubusy_$2{" <<<"$1")
	for text in "${@:3}"; do
		lines=$(grep -aF -- "$text" <<<"$lines")
	done
	awk '{ print $NF }' <<<"$lines"
}

# In a private mount namespace, makes sysfs show one GPU of NVIDIA's driver and nothing else.
# Sets nvidia to its directory.
fake_nvidia_gpu() {
	nvidia=/sys/devices/pci0000:01/0000:01:00.0
	mount -t tmpfs tmpfs /sys || exit
	mkdir -p $nvidia/power /sys/bus/pci/{devices,drivers/nvidia} /sys/class/drm
	ln -s $nvidia /sys/bus/pci/devices
	ln -s $nvidia /sys/bus/pci/drivers/nvidia
	ln -s /sys/bus/pci/drivers/nvidia $nvidia/driver
	ln -s /sys/bus/pci $nvidia/subsystem
	echo 0x10de >$nvidia/vendor
	echo 0x2204 >$nvidia/device
	echo 0x030000 >$nvidia/class
	echo on >$nvidia/power/control
	echo active >$nvidia/power/runtime_status
}

resident_kib() {
	awk '/^VmRSS/ { print $2 }' "/proc/$exporter/status"
}

# scrape_often COUNT: prints how many were answered.
scrape_often() {
	curl -fsS --noproxy '*' --max-time 20 "http://$target/metrics?[1-$1]" |
		grep -c '^gpubusy_build_info'
}
