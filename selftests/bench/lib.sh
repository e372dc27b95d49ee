# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What benchmarks share. One exits with $missed.
missed=0

# row CONDITION FORMAT VALUE...: prints a line, and whether awk finds its target met.
row() {
	local verdict=ok

	# shellcheck disable=SC2034
	awk "BEGIN { exit !($1) }" || verdict=MISSED missed=1
	# shellcheck disable=SC2059
	printf "$2  $verdict\n" "${@:3}"
}
