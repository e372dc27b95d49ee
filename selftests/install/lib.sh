# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What the tests of installing share.
. selftests/lib.sh
. selftests/jobs.sh
version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
packages=(gpubusy gpubusy-dkms libgpubusy1 libgpubusy-papi1 libgpubusy-dev)

# Prints every path of the system that is named after the project, apart from the checkout.
traces() {
	find /boot /etc /usr /var -xdev -path "$PWD" -prune -o -iname '*gpubusy*' -print
	grep -l gpubusy /usr/lib/modules/*/modules.{dep,alias}
}

leaves_nothing() {
	equal "$(traces)" ''
}

# with_build_log COMMAND...: if a command that runs DKMS fails, shows what the compiler said.
with_build_log() {
	"$@" && return
	tail -n 40 "/var/lib/dkms/gpubusy/$version/build/make.log"
	return 1
}

# installed_for RELEASE: DKMS has put a module built for that kernel where modprobe finds it.
installed_for() {
	dkms status -m gpubusy -k "$1" | grep ': installed$' &&
		modinfo -k "$1" -F vermagic gpubusy | grep "^$1 "
}

# The load is steady, so the chip's mean over some seconds is also that of the last window.
window_is_right() {
	local seen

	# shellcheck disable=SC2016
	seen=$(gpu-truth sh -c 'sleep 1; echo "busy=$(cat /sys/class/drm/card0/gpu_busy)"')
	echo "$seen"
	set -- "$(percent "$(field busy0_us "$seen")" "$(field wall_us "$seen")")"
	near "$1" 40 20 && near "$(field busy "$seen")" "$1" 5
}

# A host that stalls the model makes some windows unsteady.
gpu_busy_is_right() {
	local load status

	gpu-load gfx 40000 100000 600 &
	load=$!
	await_jobs 1
	within 60 window_is_right
	status=$?
	kill $load
	return $status
}
