# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/cpu-busy
build/guest/cpu-busy: $(call objects,selftests/top/cpu-busy.c)
	$(link)
