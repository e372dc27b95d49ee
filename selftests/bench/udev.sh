# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash

# nvtop finds an Intel GPU only once udev has seen it.
tell_udev() {
	/usr/lib/systemd/systemd-udevd --daemon 2>/dev/null
	udevadm trigger --settle --subsystem-match drm
	udevadm control --exit
}
