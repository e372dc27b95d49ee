// SPDX-License-Identifier: GPL-2.0-only
/* The gpubusy class, its devices, and what else the interfaces register with the kernel. */
#include <linux/debugfs.h>
#include <linux/fs.h>

#include "interfaces.h"

#define NR_MINORS	(MINORMASK + 1)

static struct class gpubusy_class = {
	.name = KBUILD_MODNAME,
	.dev_groups = gpubusy_sysfs_groups,
};

static dev_t first_devt;
static struct dentry *debugfs_root;
static struct ctl_table_header *sysctl_header;

static struct ctl_table sysctls[] = {
	{
		.procname = "stream_paranoid",
		.data = &gpubusy_stream_paranoid,
		.maxlen = sizeof(gpubusy_stream_paranoid),
		.mode = 0644,
		.proc_handler = proc_dointvec_minmax,
		.extra1 = SYSCTL_ZERO,
		.extra2 = SYSCTL_ONE,
	},
	COMPAT_SYSCTL_END
};

int gpubusy_interfaces_add(struct gpubusy_gpu *gpu)
{
	struct device *dev = &gpu->dev;
	int err;

	dev->class = &gpubusy_class;
	dev->parent = gpu->parent;
	if (gpu->nr_engines)
		dev->devt = first_devt + gpu->card;
	device_set_pm_not_required(dev);
	cdev_init(&gpu->cdev, &gpubusy_fops);
	gpu->cdev.owner = THIS_MODULE;

	/* udev is told once every file is there. */
	dev_set_uevent_suppress(dev, true);
	err = dev_set_name(dev, "gpubusy%u", gpu->card) ?: cdev_device_add(&gpu->cdev, dev);
	if (err)
		return err;
	if (gpu->nr_engines)
		err = gpubusy_sysfs_add(gpu) ?: gpubusy_perf_add(gpu);
	if (err) {
		gpubusy_watch_shut_down(gpu);
		gpubusy_interfaces_remove(gpu);
		return err;
	}
	gpubusy_debugfs_add(gpu, debugfs_root);
	dev_set_uevent_suppress(dev, false);
	kobject_uevent(&dev->kobj, KOBJ_ADD);
	return 0;
}

void gpubusy_interfaces_remove(struct gpubusy_gpu *gpu)
{
	debugfs_remove_recursive(gpu->debugfs);
	gpubusy_perf_remove(gpu);
	gpubusy_sysfs_remove(gpu);
	cdev_device_del(&gpu->cdev, &gpu->dev);
}

int gpubusy_interfaces_init(void)
{
	int err;

	err = alloc_chrdev_region(&first_devt, 0, NR_MINORS, KBUILD_MODNAME);
	if (err)
		return err;
	err = class_register(&gpubusy_class);
	if (err)
		goto unregister_region;
	err = gpubusy_perf_init();
	if (err)
		goto unregister_class;

	/* Without the sysctl the stream stays closed to the unprivileged, which is safe. */
	sysctl_header = register_sysctl("dev/gpubusy", sysctls);
	debugfs_root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	return 0;

unregister_class:
	class_unregister(&gpubusy_class);
unregister_region:
	unregister_chrdev_region(first_devt, NR_MINORS);
	return err;
}

void gpubusy_interfaces_exit(void)
{
	debugfs_remove_recursive(debugfs_root);
	unregister_sysctl_table(sysctl_header);
	gpubusy_perf_exit();
	class_unregister(&gpubusy_class);
	unregister_chrdev_region(first_devt, NR_MINORS);
}
