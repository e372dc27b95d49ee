// SPDX-License-Identifier: GPL-2.0-only
/* Follows DRM devices as they come and go, and the system as it sleeps, with no driver's help. */
#include <linux/pci.h>
#include <linux/platform_device.h>
#include <linux/reboot.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include <drm/drm_device.h>
#include <drm/drm_file.h>
#include <drm/drm_sysfs.h>

#include "gpu.h"
#include "hook.h"

#define LOCK_RETRY	(HZ / 50)
#define MEMORY_RETRY	HZ

/**
 * struct card - a cardN node in the DRM class
 * @node: in cards
 * @kdev: the node's device, which is registered while it is listed
 * @settled: attaching is done, has failed for good, or is too late
 * @gpu: if attached
 */
struct card {
	struct list_head node;
	struct device *kdev;
	bool settled;
	struct gpubusy_gpu *gpu;
};

static LIST_HEAD(cards);
static u32 system_blocks;		/* GPUBUSY_BLOCK_* that hold for every GPU */
static DEFINE_MUTEX(cards_lock);	/* for both */

static void attach_new_cards(struct work_struct *work);
static DECLARE_DELAYED_WORK(attach_work, attach_new_cards);

static struct drm_device *drm_of(struct device *kdev)
{
	struct device *parent = kdev->parent;
	struct drm_device *drm;

	if (!dev_is_pci(parent) || to_pci_dev(parent)->vendor != PCI_VENDOR_ID_ATI)
		return ((struct drm_minor *)dev_get_drvdata(kdev))->dev;

	/* radeon leaves its nodes behind when it unbinds, so only the bound driver is believed. */
	if (!parent->driver ||
	    (strcmp(parent->driver->name, "radeon") && strcmp(parent->driver->name, "amdgpu")))
		return NULL;
	drm = dev_get_drvdata(parent);
	return drm && drm->primary && drm->primary->kdev == kdev ? drm : NULL;
}

static void attach(struct card *card)
{
	struct drm_device *drm = drm_of(card->kdev);
	struct gpubusy_gpu *gpu;

	device_lock_assert(card->kdev->parent);
	card->settled = true;
	if (!drm)
		return;
	gpu = gpubusy_gpu_create(drm);
	if (IS_ERR(gpu)) {
		pr_err_ratelimited("cannot measure %s: %pe\n", dev_name(card->kdev), gpu);
		if (PTR_ERR(gpu) == -ENOMEM) {
			card->settled = false;
			queue_delayed_work(gpubusy_wq, &attach_work, MEMORY_RETRY);
		}
		return;
	}
	gpubusy_power_set_system_blocks(gpu, system_blocks);
	card->gpu = gpu;
}

static void detach(struct card *card)
{
	if (card->gpu)
		gpubusy_gpu_destroy(card->gpu);
	card->gpu = NULL;
	card->settled = true;
}

/* The parent's lock keeps out probe and unbind. Waiting for it would invert the lock order. */
static void attach_new_cards(struct work_struct *work)
{
	struct card *card;

	mutex_lock(&cards_lock);
	list_for_each_entry(card, &cards, node) {
		if (card->settled)
			continue;
		if (device_trylock(card->kdev->parent)) {
			attach(card);
			device_unlock(card->kdev->parent);
		} else {
			queue_delayed_work(gpubusy_wq, &attach_work, LOCK_RETRY);
		}
	}
	mutex_unlock(&cards_lock);
}

/* This runs inside the driver's probe, too early to do more than take note. */
static int COMPAT_CLASS_CALLBACK(node_added, struct device *kdev)
{
	struct card *card;

	/* Connectors and render nodes share the class. */
	if (!kdev->type || strcmp(kdev->type->name, "drm_minor") || !kdev->parent ||
	    !str_has_prefix(dev_name(kdev), "card"))
		return 0;
	/* The class ignores an error from here, and would never tell of this node again. */
	card = kzalloc(sizeof(*card), GFP_KERNEL | __GFP_NOFAIL);
	card->kdev = kdev;
	mutex_lock(&cards_lock);
	list_add_tail(&card->node, &cards);
	mutex_unlock(&cards_lock);
	mod_delayed_work(gpubusy_wq, &attach_work, 0);
	return 0;
}

static void COMPAT_CLASS_CALLBACK(node_removed, struct device *kdev)
{
	struct card *card, *next;

	mutex_lock(&cards_lock);
	list_for_each_entry_safe(card, next, &cards, node) {
		if (card->kdev == kdev) {
			detach(card);
			list_del(&card->node);
			kfree(card);
		} else if (card->gpu && card->gpu->drm->render &&
			   card->gpu->drm->render->kdev == kdev) {
			detach(card);
		}
	}
	mutex_unlock(&cards_lock);
}

static struct class_interface drm_nodes = {
	.add_dev = node_added,
	.remove_dev = node_removed,
};

/* Both events come with the parent locked: after its driver's probe, and before its remove. */
static int binding_changed(struct notifier_block *block, unsigned long event, void *parent)
{
	struct card *card;

	if (event != BUS_NOTIFY_BOUND_DRIVER && event != BUS_NOTIFY_UNBIND_DRIVER)
		return NOTIFY_DONE;
	mutex_lock(&cards_lock);
	list_for_each_entry(card, &cards, node) {
		if (card->kdev->parent != parent)
			continue;
		if (event == BUS_NOTIFY_UNBIND_DRIVER)
			detach(card);
		else if (!card->settled)
			attach(card);
	}
	mutex_unlock(&cards_lock);
	return NOTIFY_OK;
}

static struct notifier_block platform_notifier = { .notifier_call = binding_changed };
static struct notifier_block pci_notifier = { .notifier_call = binding_changed };

static int block_all(u32 block, bool on)
{
	struct card *card;

	mutex_lock(&cards_lock);
	system_blocks = on ? system_blocks | block : system_blocks & ~block;
	list_for_each_entry(card, &cards, node)
		if (card->gpu)
			gpubusy_power_set_system_blocks(card->gpu, system_blocks);
	mutex_unlock(&cards_lock);
	return NOTIFY_OK;
}

static int sleep_changed(struct notifier_block *block, unsigned long event, void *unused)
{
	return block_all(GPUBUSY_BLOCK_SLEEP, event == PM_SUSPEND_PREPARE ||
			 event == PM_HIBERNATION_PREPARE || event == PM_RESTORE_PREPARE);
}

static int rebooting(struct notifier_block *block, unsigned long event, void *unused)
{
	return block_all(GPUBUSY_BLOCK_REBOOT, true);
}

static struct notifier_block sleep_notifier = { .notifier_call = sleep_changed };
static struct notifier_block reboot_notifier = { .notifier_call = rebooting };

struct decoy {
	struct device dev;
	struct completion released;
};

static void release_decoy(struct device *dev)
{
	complete(&container_of(dev, struct decoy, dev)->released);
}

/* DRM does not export its class, but it will put a device of ours into it. */
static int find_drm_class(void)
{
	struct decoy *decoy = kzalloc(sizeof(*decoy), GFP_KERNEL);
	int err;

	if (!decoy)
		return -ENOMEM;
	init_completion(&decoy->released);
	decoy->dev.init_name = KBUILD_MODNAME;
	decoy->dev.release = release_decoy;
	dev_set_uevent_suppress(&decoy->dev, true);
	err = drm_class_device_register(&decoy->dev);
	drm_nodes.class = decoy->dev.class;
	if (!err)
		device_del(&decoy->dev);
	if (drm_nodes.class) {
		put_device(&decoy->dev);
		wait_for_completion(&decoy->released);
	}
	kfree(decoy);
	return err;
}

static void unregister_notifiers(void)
{
	if (IS_ENABLED(CONFIG_PCI))
		bus_unregister_notifier(&pci_bus_type, &pci_notifier);
	bus_unregister_notifier(&platform_bus_type, &platform_notifier);
	unregister_reboot_notifier(&reboot_notifier);
	unregister_pm_notifier(&sleep_notifier);
}

int gpubusy_hook_init(void)
{
	unsigned int flags;
	int err;

	/* A suspend that had already been announced would otherwise go unnoticed. */
	flags = lock_system_sleep();
	err = register_pm_notifier(&sleep_notifier);
	unlock_system_sleep(flags);

	err = err ?: register_reboot_notifier(&reboot_notifier);
	err = err ?: bus_register_notifier(&platform_bus_type, &platform_notifier);
	if (IS_ENABLED(CONFIG_PCI))
		err = err ?: bus_register_notifier(&pci_bus_type, &pci_notifier);
	err = err ?: find_drm_class();
	err = err ?: class_interface_register(&drm_nodes);
	if (err) {
		/* Unregistering a notifier that is on no chain does nothing. */
		unregister_notifiers();
		return err;
	}

	/* So that gpu_busy is there when modprobe returns. */
	flush_delayed_work(&attach_work);
	return 0;
}

void gpubusy_hook_exit(void)
{
	class_interface_unregister(&drm_nodes);
	cancel_delayed_work_sync(&attach_work);
	unregister_notifiers();
}
