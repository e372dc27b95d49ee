// SPDX-License-Identifier: GPL-2.0-only
/* The device's configuration space, and the memory behind its BARs. */
#include <err.h>
#include <linux/pci_regs.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "server.h"

#define MSI_CAP		0xac
#define PM_CAP		0xd0
#define PMCSR		(PM_CAP + PCI_PM_CTRL)
#define DISPLAY_OTHER	0x0380

uint8_t config[256] __attribute__((aligned(4)));
int bar_fds[6];

static void set_config(uint32_t offset, uint32_t value)
{
	memcpy(config + offset, &value, sizeof(value));
}

static void add_bar(int index)
{
	struct bar *bar = &served->bars[index];
	int fd = memfd_create("bar", 0);

	if (fd < 0 || ftruncate(fd, bar->size))
		err(1, "memfd");
	bar->memory = mmap(NULL, bar->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (bar->memory == MAP_FAILED)
		err(1, "mmap");
	bar_fds[index] = fd;
	set_config(PCI_BASE_ADDRESS_0 + 4 * index, bar->flags);
}

void pci_init(void)
{
	set_config(PCI_VENDOR_ID, served->pci_id);
	set_config(PCI_COMMAND, PCI_STATUS_CAP_LIST << 16);
	set_config(PCI_CLASS_REVISION, DISPLAY_OTHER << 16 | 6);
	set_config(PCI_CAPABILITY_LIST, MSI_CAP);
	set_config(MSI_CAP, PM_CAP << 8 | PCI_CAP_ID_MSI);
	set_config(PM_CAP, 2 << 16 | PCI_CAP_ID_PM);
	set_config(PMCSR, PCI_PM_CTRL_NO_SOFT_RESET);
	served->bars[TRUTH_BAR] = (struct bar){ .size = TRUTH_BAR_SIZE, .trapped = TRUTH_BAR_SIZE };
	for (int i = 0; i < 6; i++)
		if (served->bars[i].size)
			add_bar(i);
}

bool in_d3(void)
{
	return config[PMCSR] & PCI_PM_CTRL_STATE_MASK;
}

void config_read(uint32_t offset, uint8_t *data, uint32_t size)
{
	memcpy(data, config + offset, size);
	if (unplugged)
		memset(data, 0xff, size);
	/* QEMU would drop accesses in D3 unseen, so its one bulk read shows no power management. */
	if (size == sizeof(config))
		data[PM_CAP] = PCI_CAP_ID_SHPC;
}

void config_write(uint32_t offset, const uint8_t *data, uint32_t size)
{
	bool was_in_d3 = in_d3();
	uint32_t value = 0;

	if (unplugged)
		return;
	memcpy(&value, data, MIN(size, 4));
	if (offset == PCI_COMMAND || offset == PMCSR)
		memcpy(config + offset, &value, 2);
	truth[D3_ENTRIES] += in_d3() && !was_in_d3;
	if (served->write_config)
		served->write_config(offset, value);
}
