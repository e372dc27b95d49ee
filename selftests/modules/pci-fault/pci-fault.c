// SPDX-License-Identifier: GPL-2.0-only
/*
 * Does to a device what the PCI core does when its port reports trouble, since the chip models sit
 * on the root bus. Write the device's name to a parameter.
 */
#include <linux/module.h>
#include <linux/pci.h>

static int set_state(const char *name, const struct kernel_param *parameter)
{
	struct device *dev = bus_find_device_by_name(&pci_bus_type, NULL, name);
	pci_channel_state_t state = *(pci_channel_state_t *)parameter->arg;
	struct pci_dev *pci;

	if (!dev)
		return -ENODEV;
	pci = to_pci_dev(dev);
	device_lock(dev);
	WRITE_ONCE(pci->error_state, state);
	/* amdgpu returns with a lock held, which the PCI core's own thread would keep. */
	lockdep_off();
	if (state == pci_channel_io_frozen && pci->driver && pci->driver->err_handler)
		pci->driver->err_handler->error_detected(pci, state);
	lockdep_on();
	device_unlock(dev);
	put_device(dev);
	return 0;
}

static const struct kernel_param_ops ops = { .set = set_state };
static pci_channel_state_t disconnected = pci_channel_io_perm_failure;
static pci_channel_state_t frozen = pci_channel_io_frozen;

module_param_cb(disconnect, &ops, &disconnected, 0200);
MODULE_PARM_DESC(disconnect, "Marks it as gone, as pciehp does before it removes it");
module_param_cb(freeze, &ops, &frozen, 0200);
MODULE_PARM_DESC(freeze, "Tells its driver of a fatal error, after which the link stays down");

MODULE_DESCRIPTION("Reports PCI faults, for tests");
MODULE_LICENSE("GPL");
