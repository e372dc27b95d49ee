# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tool's tests in the VM share.
. selftests/lib.sh
require_vm

# Unlike as_nobody, this leaves the command's own PID in $!.
# shellcheck disable=SC2034
nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# holds FILE FILTER: jq's filter is true of the file's records, as an array. near(WANTED; TOLERANCE)
# and the functions of a record gpu(CARD), process(PID) and cgroup(NAME) are defined.
holds() {
	tail -n 8 "$1"
	jq -se 'def near($wanted; $by): type == "number" and . >= $wanted - $by and . <= $wanted + $by;
		def one(f): map(select(f)) | if length == 1 then .[0] else error("found \(length)") end;
		def gpu($card): one(.card == $card);
		def process($pid): .processes | one(.pid == $pid);
		def cgroup($name): .cgroups | one(.name == $name);'"$2" "$1"
}

# says FILE TEXT...
says() {
	local text

	cat "$1"
	for text in "${@:2}"; do
		grep -qF -e "$text" "$1" || return
	done
}

# reads FILE TEXT
reads() {
	[ "$(<"$1")" = "$2" ]
}

# Stops processes that this shell started.
stop() {
	kill "$@"
	wait "$@"
} 2>/dev/null

# The checks of --lock-freq, given a function "settings" that prints them all.
# survives_kill DEVICE MHZ
survives_kill() {
	local before

	before=$(settings)
	rm -f /tmp/locked
	in_cgroup locker gpubusy stat -d "$1" --lock-freq "$2" -- sh -c 'touch /tmp/locked; sleep 100' &
	disown
	within 30 test -e /tmp/locked || return
	[ "$(settings)" != "$before" ] || return
	fails_with 'another program has locked it' gpubusy stat -d "$1" --lock-freq "$2" true || return
	# What kills by the command line must miss it.
	pgrep -xf 'clock-keeper *' || return
	echo 1 >/sys/fs/cgroup/locker/cgroup.kill
	within 30 settings_are "$before"
}

settings_are() {
	equal "$(settings)" "$1"
}

# longer_than FILE LINES
longer_than() {
	[ "$(wc -l <"$1")" -gt "$2" ]
}
