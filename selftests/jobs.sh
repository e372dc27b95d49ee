# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Waiting for a load, by the chip's own count. Source it after lib.sh.

jobs_reach() {
	[ "$(field jobs "$(gpu-truth)")" -ge "$1" ]
}

# await_jobs COUNT: until that many more have run.
await_jobs() {
	within 60 jobs_reach $(($(field jobs "$(gpu-truth)") + $1))
}
