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

# The start of a command that runs in a cgroup: "${in_cgroup[@]}" NAME COMMAND...
# shellcheck disable=SC2016,SC2034
in_cgroup=(sh -c 'cd /sys/fs/cgroup && mkdir -p "$0" && echo $$ >"$0/cgroup.procs" && exec "$@"')
