# SPDX-License-Identifier: GPL-2.0-only

test-programs += build/guest/gpu-load build/guest/gpu-truth

build/guest/%: build/obj/selftests/vm/guest/%.o
	$(link)
