// SPDX-License-Identifier: GPL-2.0-only
/* How sources describe what they can measure. */
#include <linux/slab.h>

#include <drm/drm_device.h>
#include <drm/drm_drv.h>

#include "source.h"

bool gpubusy_driver_is(const struct gpubusy_gpu *gpu, const char *name)
{
	return !strcmp(gpu->drm->driver->name, name);
}

/**
 * gpubusy_add_meter() - name one more thing that is measured
 * @gpu: the GPU being attached
 * @kind: an engine gets the next engine number, in its info.engine
 * @name: copied, as is @group
 * @group: what it is shown with
 * @has_total: whether it is public; every engine must be
 *
 * Return: the meter, which lives as long as @gpu, or an error pointer.
 */
struct gpubusy_meter *gpubusy_add_meter(struct gpubusy_gpu *gpu, enum gpubusy_kind kind,
					const char *name, const char *group, bool has_total)
{
	bool is_engine = kind == GPUBUSY_ENGINE;
	struct gpubusy_meter *meter;
	unsigned int at;

	if (gpu->nr_meters == GPUBUSY_MAX_COUNTERS ||
	    (is_engine && gpu->nr_engines == GPUBUSY_MAX_ENGINES))
		return ERR_PTR(-ENOSPC);
	meter = kzalloc(sizeof(*meter), GFP_KERNEL);
	if (!meter)
		return ERR_PTR(-ENOMEM);

	at = is_engine ? gpu->nr_engines : has_total ? gpu->nr_totals : gpu->nr_meters;
	memmove(&gpu->meters[at + 1], &gpu->meters[at], (gpu->nr_meters - at) * sizeof(meter));
	gpu->meters[at] = meter;
	gpu->nr_meters++;
	gpu->nr_totals += has_total;
	gpu->nr_engines += is_engine;

	strscpy(meter->info.name, name, sizeof(meter->info.name));
	strscpy(meter->info.group, group, sizeof(meter->info.group));
	meter->info.kind = kind;
	meter->info.flags = has_total ? GPUBUSY_COUNTER_TOTAL : 0;
	meter->info.engine = is_engine ? at : GPUBUSY_NO_ENGINE;
	return meter;
}

struct gpubusy_meter *gpubusy_find_engine(const struct gpubusy_gpu *gpu, const char *name)
{
	unsigned int i;

	for (i = 0; i < gpu->nr_engines; i++)
		if (!strcmp(gpu->meters[i]->info.name, name))
			return gpu->meters[i];
	return NULL;
}

/* Copies @reg. Returns its number, or an error. */
int gpubusy_add_register(struct gpubusy_gpu *gpu, const struct gpubusy_register *reg)
{
	struct gpubusy_sampler *sampler = &gpu->sampler;

	if (sampler->nr_registers == GPUBUSY_MAX_REGISTERS)
		return -ENOSPC;
	sampler->registers[sampler->nr_registers] = *reg;
	if (reg->read)
		sampler->read_by_call |= BIT(sampler->nr_registers);
	return sampler->nr_registers++;
}

/* Says which bits of which register show @meter, so that it can be sampled. */
void gpubusy_place_meter(struct gpubusy_gpu *gpu, struct gpubusy_meter *meter, unsigned int reg,
			 u32 mask)
{
	struct gpubusy_sampler *sampler = &gpu->sampler;
	struct gpubusy_counter *info = &meter->info;

	info->reg = reg;
	info->mask = mask;
	info->flags |= GPUBUSY_COUNTER_SAMPLED;
	if (sampler->registers[reg].privileged)
		info->flags |= GPUBUSY_COUNTER_PRIVILEGED;
	if (info->kind != GPUBUSY_ENGINE)
		return;
	sampler->registers[reg].engines |= BIT(info->engine);
	sampler->registers[reg].engine_bits |= mask;
	sampler->engine_masks[info->engine] = mask;
	sampler->engines |= BIT(info->engine);
}
