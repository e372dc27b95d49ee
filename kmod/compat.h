/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Included before every source file, which is written for the newest kernel. Kbuild defines HAVE_*.
 */
#ifndef GPUBUSY_COMPAT_H
#define GPUBUSY_COMPAT_H

#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/dma-fence.h>
#include <linux/hrtimer.h>
#include <linux/sysctl.h>
#include <linux/version.h>

#define COMPAT_BEFORE(major, minor) \
	(LINUX_VERSION_MAJOR * 256 + LINUX_VERSION_PATCHLEVEL < (major) * 256 + (minor))

#if COMPAT_BEFORE(6, 1)
#error "gpubusy needs Linux 6.1 or later"
#endif

#if !IS_ENABLED(CONFIG_DRM)
#error "gpubusy needs CONFIG_DRM"
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_DMA_FENCE_SPINLOCK
#define dma_fence_spinlock(fence)	((fence)->lock)
#endif

static inline const char *compat_fence_driver_name(struct dma_fence *fence)
{
#ifdef HAVE_DMA_FENCE_DRIVER_NAME
	const char __rcu *name = dma_fence_driver_name(fence);

	return rcu_dereference(name);
#else
	return fence->ops->get_driver_name(fence);
#endif
}

#ifdef HAVE_DRM_FILE_RCU_PID
#define compat_drm_file_pid(file)	rcu_dereference((file)->pid)
#else
#define compat_drm_file_pid(file)	((file)->pid)
#endif

#ifdef HAVE_CONST_BIN_ATTRIBUTE
#define compat_bin_attribute	const struct bin_attribute
#else
#define compat_bin_attribute	struct bin_attribute
#endif

#ifdef HAVE_CLASS_INTERFACE_ARGUMENT
#define COMPAT_CLASS_CALLBACK(name, dev)	name(dev, struct class_interface *interface)
#else
#define COMPAT_CLASS_CALLBACK(name, dev)	name(dev)
#endif

#define COMPAT_NOUVEAU_HAS_SCHEDULER	__is_defined(HAVE_NOUVEAU_VM_BIND)

#ifdef HAVE_PMU_SCOPE
#define compat_pmu_scope(pmu)	((pmu)->scope)
#else
#define compat_pmu_scope(pmu)	((void)(pmu), 0)
#endif

/* Tables lost their terminator when register_sysctl() became a macro that counts them. */
#ifdef register_sysctl
#define COMPAT_SYSCTL_END
#else
#define COMPAT_SYSCTL_END	{ }
#endif

/* virtio-gpu's tracepoints are in a private header, so here only the version can tell. */
#if COMPAT_BEFORE(6, 3)
#define COMPAT_VIRTIO_GPU_PROBE(name, ...)	name(__VA_ARGS__)
#define compat_virtio_gpu_seqno(guess)		(guess)
#else
#define COMPAT_VIRTIO_GPU_PROBE(name, ...)	name(__VA_ARGS__, u32 seqno)
#define compat_virtio_gpu_seqno(guess)		(true ? seqno : (guess))
#endif

#endif
