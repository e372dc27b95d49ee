# SPDX-License-Identifier: GPL-2.0-only
# Prints a guest's console from the kernel's first complaint on. A warning is let pass if a test has
# named its function with expect_warning, or a caller of it in a trace without gpubusy.

function is_expected(line, name) {
	for (name in expected)
		if (index(line, " " name "+0x"))
			return 1
	return 0
}

{ sub(/\r/, ""); lines[NR] = $0 }
/vm: expected warning in / { expected[$NF] }

# Frames with a question mark are stale.
in_warning && !/ \? / {
	excused += is_expected($0)
	ours += /\+0x.* \[gpubusy\]/
	if (/---\[ end trace /) {
		in_warning = 0
		if (excused && !ours)
			first = 0
	}
}

/WARNING:|BUG:|INFO:|Oops|UBSAN:|Kernel panic/ {
	if (/WARNING:/ && is_expected($0))
		next
	in_warning = !first && /WARNING:.*\+0x/
	excused = ours = 0
	if (!first)
		first = NR
}

END {
	for (i = first; first && i <= NR && i < first + 400; i++)
		print lines[i]
}
