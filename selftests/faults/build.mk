# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/witness

build/guest/witness: $(call objects,selftests/faults/witness.c)
	$(link)
