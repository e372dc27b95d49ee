# SPDX-License-Identifier: GPL-2.0-only

obj-m := gpubusy.o
gpubusy-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/kmod/*/*.c)))

include $(src)/kmod/compat.mk
ccflags-y := -I$(src)/kmod -I$(src)/uapi $(call gpubusy-compat,$(src))
ccflags-y += -DGPUBUSY_VERSION='"$(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)"'
