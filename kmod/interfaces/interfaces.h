/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways by which figures reach userspace. */
#ifndef GPUBUSY_INTERFACES_H
#define GPUBUSY_INTERFACES_H

#include "gpu.h"

int gpubusy_interfaces_init(void);
void gpubusy_interfaces_exit(void);
int gpubusy_interfaces_add(struct gpubusy_gpu *gpu);
void gpubusy_interfaces_remove(struct gpubusy_gpu *gpu);

extern const struct file_operations gpubusy_fops;
extern int gpubusy_stream_paranoid;

long gpubusy_clients_ioctl(struct gpubusy_gpu *gpu, struct gpubusy_clients __user *argument,
			   bool may_block);

extern const struct attribute_group *gpubusy_sysfs_groups[];
int gpubusy_sysfs_add(struct gpubusy_gpu *gpu);
void gpubusy_sysfs_remove(struct gpubusy_gpu *gpu);

void gpubusy_debugfs_add(struct gpubusy_gpu *gpu, struct dentry *root);

#ifdef CONFIG_PERF_EVENTS
int gpubusy_perf_init(void);
void gpubusy_perf_exit(void);
int gpubusy_perf_add(struct gpubusy_gpu *gpu);
void gpubusy_perf_remove(struct gpubusy_gpu *gpu);
#else
static inline int gpubusy_perf_init(void) { return 0; }
static inline void gpubusy_perf_exit(void) { }
static inline int gpubusy_perf_add(struct gpubusy_gpu *gpu) { return 0; }
static inline void gpubusy_perf_remove(struct gpubusy_gpu *gpu) { }
#endif

#endif
