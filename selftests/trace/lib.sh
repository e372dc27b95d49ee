# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tests of "record" share. They work in a directory of their own.
. selftests/lib.sh
load_module
cd "$(mktemp -d)" && chmod 755 . || exit

# has PATTERN COMMAND...
has() {
	"${@:2}" >output && cat output && grep -qE -- "$1" output
}

# lines PATTERN VIEW...
lines() {
	gpubusy "${@:2}" 2>/dev/null | grep -cE -- "$1"
}

# holds COUNT PATTERN VIEW...: the view has at least so many such lines.
holds() {
	[ "$(lines "${@:2}")" -ge "$1" ]
}

# told COUNT TEXT: the recorder has said this so many times.
told() {
	[ "$(grep -c -- "$2" said)" = "$1" ]
}

soon() {
	within $((30 * SLOWDOWN)) "$@"
}

# start_recording COMMAND...: into gpubusy.data, in the background.
start_recording() {
	rm -f gpubusy.data
	gpubusy "$@" 2>said &
	recorder=$!
	soon told 1 'recording to'
}

stop_recording() {
	kill -TERM "$recorder"
	kill -CONT "$recorder"
	wait "$recorder"
}
