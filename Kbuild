# SPDX-License-Identifier: GPL-2.0-only

obj-m := gpubusy.o
gpubusy-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c)))

include $(src)/kmod/compat.mk
ccflags-y := -I$(src)/kmod -I$(src)/uapi $(call gpubusy-compat,$(src))
ccflags-y += -DGPUBUSY_VERSION='"$(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)"'

# The Intel sources read their drivers' PMUs.
ifneq ($(CONFIG_PCI)$(CONFIG_PERF_EVENTS),yy)
gpubusy-y := $(filter-out kmod/sources/intel_%,$(gpubusy-y))
endif
