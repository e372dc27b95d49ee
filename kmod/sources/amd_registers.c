// SPDX-License-Identifier: GPL-2.0-only
/* The status registers of the AMD chips in chips/amd_ids.c, under radeon or amdgpu. */
#include <linux/io.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "chips/amd.h"
#include "source.h"

static bool passthrough;
module_param(passthrough, bool, 0444);
MODULE_PARM_DESC(passthrough, "This guest's AMD GPUs are whole ones, not virtual functions");

struct amd_registers {
	struct gpubusy_source source;
	void __iomem *mapped[AMD_NR_REGISTERS];
	int numbers[AMD_NR_REGISTERS];	/* the sampler's, for those that are mapped */
};

static bool may_be_guest(void)
{
#ifdef CONFIG_X86
	return boot_cpu_has(X86_FEATURE_HYPERVISOR);
#else
	return true;
#endif
}

static const struct amd_chip *readable_chip(struct gpubusy_gpu *gpu)
{
	const struct amd_chip *chip;

	/* Only radeon's and amdgpu's resets are watched, so this rules out other drivers too. */
	if (!gpu->power.resets_watched || !gpu->pci || gpu->pci->vendor != PCI_VENDOR_ID_ATI ||
	    gpu->pci->is_virtfn)
		return NULL;
	chip = gpubusy_amd_find_chip(gpu->pci->device);
	if (chip && (chip->traits & AMD_MAY_BE_VF) && may_be_guest() && !passthrough)
		return NULL;
	return chip;
}

static int map_register(struct amd_registers *amd, const struct amd_chip *chip,
			const struct amd_register *reg)
{
	int bar = (chip->traits & AMD_GENERATIONS) >= AMD_CIK ? 5 : 2;
	struct pci_dev *pci = amd->source.gpu->pci;

	if (amd->mapped[reg->id])
		return amd->numbers[reg->id];
	if (!(pci_resource_flags(pci, bar) & IORESOURCE_MEM) ||
	    pci_resource_len(pci, bar) < reg->offset + sizeof(u32))
		return -ENXIO;

	/* The driver owns the BAR, so it is not claimed; both mappings are uncached. */
	amd->mapped[reg->id] = ioremap(pci_resource_start(pci, bar) + reg->offset, sizeof(u32));
	if (!amd->mapped[reg->id])
		return -ENOMEM;
	amd->numbers[reg->id] = gpubusy_add_register(amd->source.gpu, &(struct gpubusy_register){
		.name = reg->name,
		.address = amd->mapped[reg->id],
		.invert = reg->invert,
		.privileged = reg->id >= AMD_FIRST_PRIVILEGED,
	});
	return amd->numbers[reg->id];
}

static int add_field(struct amd_registers *amd, const struct amd_chip *chip,
		     const struct amd_field *field)
{
	bool is_engine = !*field->group, public = is_engine || !strcmp(field->group, AMD_PUBLIC_GROUP);
	const struct amd_register *reg = gpubusy_amd_locate(chip, field);
	struct gpubusy_gpu *gpu = amd->source.gpu;
	struct gpubusy_meter *meter;
	int number;

	if (!reg)
		return 0;
	number = map_register(amd, chip, reg);
	if (number < 0)
		return number;
	meter = gpubusy_add_meter(gpu, is_engine ? GPUBUSY_ENGINE : GPUBUSY_UNIT, field->name,
				  field->group, public);
	if (IS_ERR(meter))
		return PTR_ERR(meter);
	meter->from_samples = public;
	gpubusy_place_meter(gpu, meter, number, BIT(field->bit));
	return 0;
}

static void amd_registers_detach(struct gpubusy_source *source)
{
	struct amd_registers *amd = container_of(source, struct amd_registers, source);
	unsigned int i;

	for (i = 0; i < AMD_NR_REGISTERS; i++)
		if (amd->mapped[i])
			iounmap(amd->mapped[i]);
}

static int amd_registers_attach(struct gpubusy_source *source)
{
	struct amd_registers *amd = container_of(source, struct amd_registers, source);
	const struct amd_chip *chip = readable_chip(source->gpu);
	const struct amd_field *field;
	int err = 0;

	if (!chip)
		return -ENODEV;
	for (field = gpubusy_amd_fields; field->name && !err; field++)
		err = add_field(amd, chip, field);
	if (err)
		amd_registers_detach(source);
	source->gpu->source_name = "registers";
	return err;
}

const struct gpubusy_source_ops gpubusy_amd_registers_source = {
	.size = sizeof(struct amd_registers),
	.attach = amd_registers_attach,
	.detach = amd_registers_detach,
};
