// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples of an i915 GPU's rings and render units, for streams; the totals are the driver's.
 *
 * Waking an engine to read it would take a write. One that sleeps reads as 0 instead, which in
 * the other registers looks like "busy". Some units never say that they are done, either. So a
 * value counts only if the engine was busy before it was read, and still awake after.
 */
#include <linux/pci.h>

#include "intel_pmu.h"

#define RING_TAIL		0x30
#define   TAIL_OFFSET		GENMASK(20, 3)
#define RING_HEAD		0x34
#define   HEAD_OFFSET		GENMASK(20, 2)
#define RING_CTL		0x3c
#define   CTL_WAITING		GENMASK(11, 10)
#define   CTL_SIZE		GENMASK(20, 12)	/* less 4 KiB */
#define RING_MI_MODE		0x9c
#define   MODE_IDLE		BIT(9)
#define RING_BYTES		0x100

#define QUEUED_MASK		GENMASK(20, 0)

struct intel_registers {
	struct gpubusy_source source;
	const struct intel_family *family;
	unsigned int nr_mappings;
	void __iomem *mappings[INTEL_NR_CLASSES * INTEL_MAX_RINGS + INTEL_MAX_UNIT_GROUPS];
};

#define to_registers(source) container_of(source, struct intel_registers, source)

static void __iomem *ring_of(const struct gpubusy_register *reg)
{
	return (void __force __iomem *)reg->data;
}

/* The driver's own rule. An engine that is waiting calls itself idle, but it has a job. */
static bool read_while_busy(const struct gpubusy_register *reg, u32 *value,
			    u32 (*read)(const struct gpubusy_register *reg, u32 ctl))
{
	void __iomem *ring = ring_of(reg);
	u32 ctl = readl(ring + RING_CTL), mode = 0;

	*value = 0;
	if (!ctl || ctl == U32_MAX)
		return !ctl;
	if (!(ctl & CTL_WAITING))
		mode = readl(ring + RING_MI_MODE);
	if (mode & MODE_IDLE)
		return mode != U32_MAX;

	*value = read(reg, ctl);
	ctl = readl(ring + RING_CTL);
	if (!ctl)
		*value = 0;
	return ctl != U32_MAX;
}

static u32 engine_bit(const struct gpubusy_register *reg, u32 ctl)
{
	return 1;
}

static u32 queued_bytes(const struct gpubusy_register *reg, u32 ctl)
{
	u32 head = readl(ring_of(reg) + RING_HEAD) & HEAD_OFFSET;
	u32 tail = readl(ring_of(reg) + RING_TAIL) & TAIL_OFFSET;
	u32 size = (ctl & CTL_SIZE) + SZ_4K;

	return (tail + size - head) % size;
}

/* A unit register of 0 is in a block that has been powered down by itself. */
static u32 unit_bits(const struct gpubusy_register *reg, u32 ctl)
{
	u32 done = readl(reg->address);

	return done ? ~done & reg->invert : 0;
}

static bool read_engine(const struct gpubusy_register *reg, u32 *value)
{
	return read_while_busy(reg, value, engine_bit);
}

static bool read_queued(const struct gpubusy_register *reg, u32 *value)
{
	return read_while_busy(reg, value, queued_bytes);
}

static bool read_units(const struct gpubusy_register *reg, u32 *value)
{
	return read_while_busy(reg, value, unit_bits);
}

static void __iomem *map(struct intel_registers *registers, u32 offset, u32 size)
{
	void __iomem *address = pci_iomap_range(registers->source.gpu->pci, 0, offset, size);

	if (address)
		registers->mappings[registers->nr_mappings++] = address;
	return address;
}

static int add_units(struct intel_registers *registers, const struct intel_units *units,
		     const struct gpubusy_meter *engine, struct gpubusy_register *reg)
{
	struct gpubusy_gpu *gpu = registers->source.gpu;
	struct gpubusy_meter *meter;
	unsigned long named = 0;
	int bit, number;

	for (bit = 0; bit < 32; bit++)
		named |= units->names[bit] ? BIT(bit) : 0;
	reg->name = units->group;
	reg->read = read_units;
	reg->invert = named;
	reg->address = map(registers, units->offset, sizeof(u32));
	number = reg->address ? gpubusy_add_register(gpu, reg) : -ENOMEM;
	if (number < 0)
		return number;

	for_each_set_bit(bit, &named, 32) {
		meter = gpubusy_add_meter(gpu, GPUBUSY_UNIT, units->names[bit], units->group, false);
		if (IS_ERR(meter))
			return PTR_ERR(meter);
		meter->info.engine = engine->info.engine;
		gpubusy_place_meter(gpu, meter, number, BIT(bit));
	}
	return 0;
}

static int place_alone(struct gpubusy_gpu *gpu, struct gpubusy_meter *meter,
		       const struct gpubusy_register *reg, u32 mask)
{
	int number = IS_ERR(meter) ? PTR_ERR(meter) : gpubusy_add_register(gpu, reg);

	if (number < 0)
		return number;
	gpubusy_place_meter(gpu, meter, number, mask);
	return 0;
}

static int add_engine(struct intel_registers *registers, enum intel_class class,
		      unsigned int instance)
{
	const struct intel_family *family = registers->family;
	struct gpubusy_gpu *gpu = registers->source.gpu;
	struct gpubusy_meter *engine = gpubusy_intel_find_engine(gpu, class, instance), *queued;
	struct gpubusy_register reg = { .privileged = family->privileged };
	int err, i;

	if (!engine)
		return 0;
	reg.data = (void __force *)map(registers, family->rings[class][instance], RING_BYTES);
	if (!reg.data)
		return -ENOMEM;
	reg.name = engine->info.name;
	reg.read = read_engine;
	err = place_alone(gpu, engine, &reg, 1);
	if (err)
		return err;

	queued = gpubusy_intel_add_engine_meter(gpu, engine, GPUBUSY_QUEUED);
	reg.name = "queued";
	reg.read = read_queued;
	err = place_alone(gpu, queued, &reg, QUEUED_MASK);

	for (i = 0; class == INTEL_RENDER && i < INTEL_MAX_UNIT_GROUPS && !err; i++)
		if (family->units[i])
			err = add_units(registers, family->units[i], engine, &reg);
	return err;
}

static int add_class(struct intel_registers *registers, enum intel_class class)
{
	const struct intel_family *family = registers->family;
	unsigned int count = 0, i;
	int err = 0;

	while (count < INTEL_MAX_RINGS && family->rings[class][count])
		count++;
	/* The driver numbers engines without gaps, so if one is missing we cannot tell which. */
	if (count && family->any_may_be_fused &&
	    !gpubusy_intel_find_engine(registers->source.gpu, class, count - 1))
		return 0;
	for (i = 0; i < count && !err; i++)
		err = add_engine(registers, class, i);
	return err;
}

static void registers_detach(struct gpubusy_source *source)
{
	struct intel_registers *registers = to_registers(source);

	while (registers->nr_mappings)
		pci_iounmap(source->gpu->pci, registers->mappings[--registers->nr_mappings]);
}

static int registers_attach(struct gpubusy_source *source)
{
	struct intel_registers *registers = to_registers(source);
	struct gpubusy_gpu *gpu = source->gpu;
	unsigned int class;
	int err = 0;

	if (!gpubusy_driver_is(gpu, "i915") || gpu->pci->is_virtfn)
		return -ENODEV;
	registers->family = gpubusy_intel_find_family(gpu->pci->device);
	if (!registers->family)
		return -ENODEV;
	for (class = 0; class < INTEL_NR_CLASSES && !err; class++)
		err = add_class(registers, class);
	if (err)
		registers_detach(source);
	return err;
}

const struct gpubusy_source_ops gpubusy_intel_registers_source = {
	.size = sizeof(struct intel_registers),
	.attach = registers_attach,
	.detach = registers_detach,
};
