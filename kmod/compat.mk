# SPDX-License-Identifier: GPL-2.0-only
# $(call gpubusy-compat,TOP) gives the compiler flags that bring in compat.h. Distributions backport
# interfaces, so it goes by the target kernel's headers and not by its version.

gpubusy-has = $(shell grep -qs '$(3)' $(srctree)/include/$(2) && echo -DHAVE_$(1))
gpubusy-compat = -include $(1)/kmod/compat.h \
	$(call gpubusy-has,CONST_BIN_ATTRIBUTE,linux/sysfs.h,\*read..struct file.*const struct bin_attribute) \
	$(call gpubusy-has,CLASS_INTERFACE_ARGUMENT,linux/device/class.h,add_dev.*class_interface) \
	$(call gpubusy-has,DMA_FENCE_DRIVER_NAME,linux/dma-fence.h,dma_fence_driver_name) \
	$(call gpubusy-has,DMA_FENCE_SPINLOCK,linux/dma-fence.h,dma_fence_spinlock) \
	$(call gpubusy-has,DRM_FILE_RCU_PID,drm/drm_file.h,struct pid __rcu) \
	$(call gpubusy-has,HRTIMER_SETUP,linux/hrtimer.h,hrtimer_setup) \
	$(call gpubusy-has,NOUVEAU_VM_BIND,uapi/drm/nouveau_drm.h,DRM_NOUVEAU_VM_BIND) \
	$(call gpubusy-has,PMU_SCOPE,linux/perf_event.h,PERF_PMU_SCOPE_NONE)
