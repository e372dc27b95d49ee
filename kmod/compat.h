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

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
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

#ifdef HAVE_DMA_FENCE_DRIVER_NAME
#define compat_fence_driver_name(fence)	rcu_dereference(dma_fence_driver_name(fence))
#else
static inline const char *compat_fence_driver_name(struct dma_fence *fence)
{
	return fence->ops->get_driver_name(fence);
}
#endif

#ifdef HAVE_DRM_FILE_RCU_PID
#define compat_drm_file_pid(file)	rcu_dereference((file)->pid)
#else
#define compat_drm_file_pid(file)	((file)->pid)
#endif

#ifdef HAVE_CONST_BIN_ATTRIBUTE
typedef const struct bin_attribute compat_bin_attribute;
#else
typedef struct bin_attribute compat_bin_attribute;
#endif

#ifdef HAVE_CLASS_INTERFACE_ARGUMENT
#define COMPAT_CLASS_CALLBACK(name, dev)	name(dev, struct class_interface *interface)
#else
#define COMPAT_CLASS_CALLBACK(name, dev)	name(dev)
#endif

/* Tables lost their terminator when register_sysctl() became a macro that counts them. */
#ifdef register_sysctl
#define COMPAT_SYSCTL_END
#else
#define COMPAT_SYSCTL_END	{ }
#endif

/* virtio-gpu's tracepoints are in a private header, so here only the version can tell. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define COMPAT_VIRTIO_GPU_PROBE(name, ...)	name(__VA_ARGS__)
#define compat_virtio_gpu_seqno(counter)	atomic_inc_return(counter)
#else
#define COMPAT_VIRTIO_GPU_PROBE(name, ...)	name(__VA_ARGS__, u32 seqno)
#define compat_virtio_gpu_seqno(counter)	seqno
#endif

#endif
