// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "hook.h"
#include "interfaces/interfaces.h"

struct workqueue_struct *gpubusy_wq;

static int __init gpubusy_init(void)
{
	int err;

	/* Freezable, so that no source calls into a driver while the system sleeps. */
	gpubusy_wq = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_FREEZABLE, 0);
	if (!gpubusy_wq)
		return -ENOMEM;
	err = gpubusy_interfaces_init();
	if (err)
		goto destroy_wq;
	err = gpubusy_hook_init();
	if (err)
		goto exit_interfaces;
	return 0;

exit_interfaces:
	gpubusy_interfaces_exit();
destroy_wq:
	destroy_workqueue(gpubusy_wq);
	return err;
}

static void __exit gpubusy_exit(void)
{
	gpubusy_hook_exit();
	gpubusy_interfaces_exit();
	destroy_workqueue(gpubusy_wq);
}

module_init(gpubusy_init);
module_exit(gpubusy_exit);

/* Loads beside any display controller's driver, without binding to it. */
MODULE_ALIAS("pci:v*d*sv*sd*bc03sc*i*");
MODULE_DESCRIPTION("Says how busy a GPU is");
MODULE_LICENSE("GPL");
MODULE_VERSION(GPUBUSY_VERSION);
