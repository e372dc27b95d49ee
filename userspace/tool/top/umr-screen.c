// SPDX-License-Identifier: GPL-2.0-only
/* The body as "umr --top" lays it out: every item in fixed order, as NAME => VALUE. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "panels.h"
#include "screen.h"

#define MIB (1 << 20)

static void put_value(const struct item *item, bool precise)
{
	double value = item->value;

	if (isnan(value))
		put(STYLE_PLAIN, "    -    ");
	else if (item->measure == PERCENT && precise)
		put_format(load_style(value), "%5.1f %%  ", value);
	else if (item->measure == PERCENT || item->measure == WHOLE_PERCENT)
		put_format(item->measure == PERCENT ? load_style(value) : STYLE_PLAIN, "%5ld %%  ",
			   lround(value));
	else
		put_format(STYLE_PLAIN, item->measure == COUNT ? "%5s    " : "%9s",
			   MEASURE(item->measure, value, precise));
}

static int widest_label(const struct screen *screen, const struct view *view)
{
	struct panel panel;
	size_t widest = 0;

	for (int which = 0; which < PANEL_COUNT; which++) {
		if (which == PANEL_VRAM || !panel_is_on(&screen->session->settings, which))
			continue;
		fill_panel(&panel, screen->session, view, which);
		for (unsigned int i = 0; i < panel.count; i++)
			widest = MAX(widest, strlen(panel.items[i].label));
	}
	return widest;
}

static void draw_panel(const struct screen *screen, const struct panel *panel, int label_width)
{
	unsigned int columns = is_on(screen, WIDE) ? 4 : 2;

	end_line();
	put_format(STYLE_PLAIN, "%s Bits:", panel->title);
	end_line();
	if (panel->missing) {
		put(STYLE_PLAIN, " ");
		put_paragraph(STYLE_FAINT, panel->missing);
		return;
	}
	for (unsigned int i = 0; i < panel->count; i++) {
		put_format(STYLE_PLAIN, " %*s => ", label_width, panel->items[i].label);
		put_value(&panel->items[i], is_on(screen, HIGH_PRECISION));
		if ((i + 1) % columns && i + 1 < panel->count)
			put(STYLE_PLAIN, " |");
		else
			end_line();
	}
}

#define IN_UNITS(bytes, unit) MEASURE(COUNT, floor((bytes) / (unit)), false)
#define SENSOR_MIB(view, sensor) IN_UNITS(gpubusy_gpu_sensor((view)->gpu, sensor), MIB)

static void put_process(const struct gpubusy_usage *usage)
{
	put_format(STYLE_PLAIN, "   %s(%5d)", SAFE(usage->name), usage->pid);
	pad_to(STYLE_PLAIN, 33);
	put_format(STYLE_PLAIN, ": %10s KiB VRAM, %10s KiB vis VRAM, %10s KiB GTT",
		   IN_UNITS(usage->vram_bytes, 1024), IN_UNITS(usage->visible_vram_bytes, 1024),
		   IN_UNITS(usage->system_bytes, 1024));
}

static void draw_memory(const struct view *view)
{
	const struct gpubusy_usage *usage;

	end_line();
	put_format(STYLE_PLAIN, "VRAM: %s/%s vis %s/%s (MiB)", SENSOR_MIB(view, GPUBUSY_VRAM_USED),
		   SENSOR_MIB(view, GPUBUSY_VRAM_TOTAL), SENSOR_MIB(view, GPUBUSY_VISIBLE_VRAM_USED),
		   SENSOR_MIB(view, GPUBUSY_VISIBLE_VRAM_TOTAL));
	end_line();
	for (unsigned int i = 0; (usage = gpubusy_gpu_process(view->gpu, i)); i++) {
		if (line_shows())
			put_process(usage);
		end_line();
	}
}

void draw_as_umr(const struct screen *screen)
{
	const struct settings *settings = &screen->session->settings;
	const struct view *view = screen->session->views;
	int label_width = widest_label(screen, view);
	struct panel panel;

	if (!view->info->present) {
		put(STYLE_WARNING, "The GPU has gone.");
		end_line();
		return;
	}
	for (int which = 0; which < PANEL_COUNT; which++) {
		if (!panel_is_on(settings, which))
			continue;
		if (which == PANEL_VRAM) {
			draw_memory(view);
			continue;
		}
		fill_panel(&panel, screen->session, view, which);
		draw_panel(screen, &panel, label_width);
	}
}
