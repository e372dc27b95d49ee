// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "panels.h"

#define MEASURING "measuring"

static const struct sensor_item {
	enum toggle panel;
	const char *label;
	enum gpubusy_sensor sensor;
	enum measure measure;
} sensor_items[] = {
	{ PANEL_SENSORS, "GFX_SCLK", GPUBUSY_CORE_CLOCK, MEGAHERTZ },
	{ PANEL_SENSORS, "GFX_MCLK", GPUBUSY_MEMORY_CLOCK, MEGAHERTZ },
	{ PANEL_SENSORS, "VDD_NB", GPUBUSY_NORTHBRIDGE_VOLTAGE, MILLIVOLTS },
	{ PANEL_SENSORS, "VDD_GFX", GPUBUSY_VOLTAGE, MILLIVOLTS },
	{ PANEL_SENSORS, "UVD_VCLK", GPUBUSY_UVD_VCLK, MEGAHERTZ },
	{ PANEL_SENSORS, "UVD_DCLK", GPUBUSY_UVD_DCLK, MEGAHERTZ },
	{ PANEL_SENSORS, "VCE_ECCLK", GPUBUSY_VCE_ECCLK, MEGAHERTZ },
	{ PANEL_SENSORS, "GPU_LOAD", GPUBUSY_FIRMWARE_LOAD, WHOLE_PERCENT },
	{ PANEL_SENSORS, "MEM_LOAD", GPUBUSY_MEMORY_LOAD, WHOLE_PERCENT },
	{ PANEL_SENSORS, "GPU_TEMP", GPUBUSY_TEMPERATURE, CELSIUS },
	{ PANEL_SENSORS, "AVG_GPU", GPUBUSY_POWER, WATTS },
	{ PANEL_DRM, "BYTES_MOVED", GPUBUSY_BYTES_MOVED, SIZE },
	{ PANEL_DRM, "VRAM_USAGE", GPUBUSY_VRAM_USED, SIZE },
	{ PANEL_DRM, "GTT_USAGE", GPUBUSY_GTT_USED, SIZE },
	{ PANEL_DRM, "VIS_VRAM", GPUBUSY_VISIBLE_VRAM_USED, SIZE },
	{ PANEL_DRM, "EVICTIONS", GPUBUSY_EVICTIONS, COUNT },
	{ PANEL_VRAM, "VRAM_USED", GPUBUSY_VRAM_USED, SIZE },
	{ PANEL_VRAM, "VRAM_TOTAL", GPUBUSY_VRAM_TOTAL, SIZE },
	{ PANEL_VRAM, "VISIBLE_USED", GPUBUSY_VISIBLE_VRAM_USED, SIZE },
	{ PANEL_VRAM, "VISIBLE_TOTAL", GPUBUSY_VISIBLE_VRAM_TOTAL, SIZE },
	{ PANEL_VRAM, "GTT_USED", GPUBUSY_GTT_USED, SIZE },
	{ PANEL_VRAM, "GTT_TOTAL", GPUBUSY_GTT_TOTAL, SIZE },
};

static struct item *add_item(struct panel *panel, const char *label, enum measure measure,
			     double value)
{
	struct item *item = &panel->items[panel->count++];

	*stpncpy(item->label, label, sizeof(item->label) - 1) = '\0';
	item->measure = measure;
	item->value = value;
	return item;
}

static bool has_value(const struct panel *panel)
{
	for (unsigned int i = 0; i < panel->count; i++)
		if (!isnan(panel->items[i].value))
			return true;
	return false;
}

/* umr's labels are in capitals, and mostly without the prefix that makes a unit's name unique. */
static void add_unit(struct panel *panel, enum toggle which, const char *name, double value)
{
	struct item *item;

	if (which == PANEL_TA || which == PANEL_GFX_PWR || which == PANEL_MC_HUB)
		name = strchr(name, '_') ? strchr(name, '_') + 1 : name;
	item = add_item(panel, strcmp(name, "vgt_busy") ? name : "vgt", PERCENT, value);
	if (!strncmp(name, "sdma0", 5))
		snprintf(item->label, sizeof(item->label), "sdma%s", name + 5);
	for (char *c = item->label; *c; c++)
		*c = toupper(*c);
}

static const char *why_no_units(const struct view *view, enum toggle which, bool has_other_units)
{
	if (which != PANEL_GRBM && view->info->vendor_id != VENDOR_AMD)
		return "only AMD GPUs have this register";
	if (has_other_units)
		return "this chip has no such register that is safe to read";
	return why_not_sampled(view);
}

static const char *why_no_values(const struct view *view, bool has_totals)
{
	if (view->reports && view->reading->state == GPUBUSY_UNREADABLE)
		return "the GPU is unreadable";
	if (has_totals || view->sampler.reader)
		return MEASURING;
	return view->sampler.error ? why_not_sampled(view) : "sampled on request: press 1, or use -s";
}

static void fill_units(struct panel *panel, const struct view *view, enum toggle which)
{
	bool has_units = false, has_totals = false;

	if (which == PANEL_GRBM && view->info->vendor_id != VENDOR_AMD)
		panel->title = "Units";
	for (unsigned int i = 0; i < view->info->counter_count; i++) {
		const struct gpubusy_counter *counter = &view->info->counters[i];

		if (counter->kind != GPUBUSY_UNIT)
			continue;
		has_units = true;
		if (panel_of_unit(counter) != which)
			continue;
		has_totals |= counter->flags & GPUBUSY_COUNTER_TOTAL;
		add_unit(panel, which, counter->name, view->values[i]);
	}
	if (!panel->count)
		panel->missing = why_no_units(view, which, has_units);
	else if (!has_value(panel))
		panel->missing = why_no_values(view, has_totals);
}

/* Counting waves means writing to the chip, so that item never has a value. */
static void add_fences(struct panel *panel, const struct view *view)
{
	add_item(panel, "FENCES_SIGNALED", COUNT, view->new_fences[0]);
	add_item(panel, "FENCES_EMITTED", COUNT, view->new_fences[1]);
	add_item(panel, "FENCES_DELTA", COUNT, view->fences[1] - view->fences[0]);
	add_item(panel, "WAVES", COUNT, NAN);
}

static void fill_sensors(struct panel *panel, const struct view *view, enum toggle which)
{
	const char *why = "the driver reports none of this for this GPU";

	for (size_t i = 0; i < ARRAY_SIZE(sensor_items); i++) {
		const struct sensor_item *item = &sensor_items[i];
		double value;

		if (item->panel != which)
			continue;
		value = gpubusy_gpu_sensor(view->gpu, item->sensor);
		if (isnan(value) && errno == ENODATA && which != PANEL_DRM)
			continue;
		if (isnan(value) && errno == EAGAIN)
			why = "not read now: that would keep the GPU awake";
		else if (isnan(value) && errno == EACCES)
			why = "needs more privilege: run as root";
		add_item(panel, item->label, item->measure, value);
	}
	if (which == PANEL_DRM)
		add_fences(panel, view);
	if (!has_value(panel))
		panel->missing = why;
}

void fill_panel(struct panel *panel, const struct session *session, const struct view *view,
		enum toggle which)
{
	unsigned int needed = which == PANEL_VRAM ? GPUBUSY_READ_SENSORS : GPUBUSY_READ_DRIVER_STATS;

	panel->title = toggles[which].title;
	panel->missing = NULL;
	panel->count = 0;
	if (which != PANEL_SENSORS && which != PANEL_DRM && which != PANEL_VRAM)
		fill_units(panel, view, which);
	else if (session->last_read & needed)
		fill_sensors(panel, view, which);
	else
		panel->missing = MEASURING;
}

char *format_measure(char buffer[static 16], enum measure measure, double value, bool precise)
{
	static const char *const units[] = {
		[PERCENT] = "%", [WHOLE_PERCENT] = "%", [MEGAHERTZ] = " MHz", [MILLIVOLTS] = " mV",
		[CELSIUS] = " C", [WATTS] = " W", [COUNT] = "",
	};

	if (measure == SIZE || isnan(value))
		return format_bytes(buffer, value);
	if (measure == WATTS || (measure == PERCENT && precise))
		snprintf(buffer, 16, "%.1f%s", value, units[measure]);
	else
		snprintf(buffer, 16, "%lld%s", llround(value), units[measure]);
	return buffer;
}
