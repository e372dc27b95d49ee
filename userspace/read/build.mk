# SPDX-License-Identifier: GPL-2.0-only

programs += build/bin/gpubusy-read
build/obj/userspace/read/%.o: ALL_CFLAGS += -fno-strict-aliasing

build/bin/gpubusy-read: $(call objects,userspace/read/gpubusy-read.c)
	$(link)

$(eval $(call installs,build/bin/gpubusy-read,$(BINDIR)/gpubusy-read,755))
