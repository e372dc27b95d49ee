# SPDX-License-Identifier: GPL-2.0-only

test-programs += $(addprefix build/guest/gpu-,control load truth)

build/guest/gpu-control build/guest/gpu-truth: build/guest/%: \
		$(call objects,$(addprefix selftests/vm/guest/,%.c common.c))
	$(link)

build/guest/gpu-load: $(call objects,selftests/vm/guest/common.c \
				     $(wildcard selftests/vm/guest/load/*.c))
	$(link)
