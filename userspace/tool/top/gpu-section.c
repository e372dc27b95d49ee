// SPDX-License-Identifier: GPL-2.0-only
/* One GPU's part of the screen: its heading, graph, engines, memory and panels. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "panels.h"
#include "screen.h"

/* Columns: names at the left, and a percentage with the spaces around it. */
#define MARGIN			9
#define FIGURE_WIDTH		8
#define MAX_BAR_WIDTH		40
/* Lines */
#define MIN_GRAPH_HEIGHT	3
#define MAX_GRAPH_HEIGHT	12
#define TABLE_RESERVE		7
#define PANEL_RESERVE		4

#define BUSIEST			(-1)

static enum style engine_style(int engine)
{
	return STYLE_HUE + engine % HUE_COUNT;
}

static int margin_of(const struct view *view)
{
	size_t margin = MARGIN;

	for (unsigned int i = 0; i < view->info->engine_count; i++)
		margin = MAX(margin, strlen(view->info->counters[i].name) + 2);
	return margin;
}

static void put_name(const struct view *view, enum style style, const char *name)
{
	put(STYLE_PLAIN, " ");
	put(style, name);
	pad_to(STYLE_PLAIN, margin_of(view));
}

static void put_percent(const struct screen *screen, double percent)
{
	put_right(load_style(percent), MEASURE(PERCENT, percent, is_on(screen, HIGH_PRECISION)),
		  line_column() + FIGURE_WIDTH - 1);
	put(STYLE_PLAIN, " ");
}

static void draw_heading(const struct screen *screen, const struct view *view)
{
	const struct gpubusy_info *info = view->info;
	enum gpubusy_state state = view->reading->state;
	char details[128];
	int start;

	put(STYLE_HEADING, info->label);
	put_percent(screen, info->present ? view->busy : NAN);
	put_format(STYLE_STRONG, " %s ", SAFE(gpubusy_gpu_name(view->gpu)));
	if (!info->present)
		put(STYLE_WARNING, "gone ");
	else if (view->reports && state != GPUBUSY_ACTIVE)
		put_format(state == GPUBUSY_SUSPENDED ? STYLE_PLAIN : STYLE_WARNING, "%s ",
			   gpubusy_state_name(state));
	if (view->sampler.lost)
		put_format(STYLE_WARNING, "%llu samples lost ", (unsigned long long)view->sampler.lost);
	start = canvas_width() - snprintf(details, sizeof(details), " %s  %s  source: %s",
					  info->driver, info->address, info->source);
	if (start < line_column())
		start = canvas_width() - snprintf(details, sizeof(details), " %s", info->source);
	rule_to(start);
	put(STYLE_FAINT, details);
	end_line();
}

/* The place in the history of the report @age before the last. */
static unsigned int slot_at(const struct view *view, unsigned int age)
{
	return (view->reports - 1 - age) % HISTORY_LENGTH;
}

static int history_length(const struct view *view)
{
	return MIN(view->reports, HISTORY_LENGTH);
}

static int busiest_engine(const struct view *view, unsigned int slot)
{
	unsigned int busiest = 0;

	for (unsigned int i = 1; i < view->info->engine_count; i++)
		if (view->history[i][slot] > view->history[busiest][slot] ||
		    isnan(view->history[busiest][slot]))
			busiest = i;
	return busiest;
}

/*
 * The reports that fit in the rest of the line, oldest first, for a graph of @height rows. Returns
 * how many. An eighth of a row is a lot of load, so any at all gets one.
 */
static int fill_levels(struct level *levels, const struct view *view, int engine, int height)
{
	int count = MIN(history_length(view), canvas_width() - line_column());
	float scale = height * 8 / 100.0f;

	for (int i = 0; i < count; i++) {
		unsigned int slot = slot_at(view, count - 1 - i);
		int shown = engine == BUSIEST ? busiest_engine(view, slot) : engine;
		float percent = view->history[shown][slot];

		levels[i].eighths = percent >= 0.5f ? (int)(percent * scale + 0.5f) ?: 1 : 0;
		levels[i].style = engine_style(shown);
	}
	return count;
}

static void draw_time_axis(const struct view *view)
{
	const int spacing = 30;

	pad_to(STYLE_PLAIN, margin_of(view));
	for (int age = (canvas_width() - line_column() - 8) / spacing * spacing; age > 0;
	     age -= spacing) {
		uint64_t ago_ns = view->times_ns[slot_at(view, 0)] - view->times_ns[slot_at(view, age)];

		rule_to(canvas_width() - age - 1);
		if (age < history_length(view))
			put_format(STYLE_FAINT, "-%.0fs", (double)ago_ns / NS_PER_S);
	}
	rule_to(canvas_width() - 3);
	put(STYLE_FAINT, "now");
	end_line();
}

/* The busiest engine of each report, in that engine's colour. */
static void draw_graph(const struct view *view, int height)
{
	struct level levels[HISTORY_LENGTH];
	int count = fill_levels(levels, view, BUSIEST, height);

	for (int row = height - 1; row >= 0; row--) {
		if (row == height - 1 || 2 * (row + 1) == height)
			put_right(STYLE_FAINT, row == height - 1 ? "100%" : "50%", margin_of(view) - 1);
		pad_to(STYLE_PLAIN, margin_of(view));
		put_levels(levels, count, row);
		end_line();
	}
	draw_time_axis(view);
}

static int bar_width(void)
{
	return MIN(canvas_width() * 3 / 10, MAX_BAR_WIDTH);
}

static void put_waiting(const struct view *view, int engine, enum gpubusy_kind kind, const char *name)
{
	double percent = counter_value(view, engine_counter(view, kind, engine));

	if (percent >= 0.5)
		put_format(STYLE_PLAIN, "%s %.0f%% ", name, percent);
}

static void draw_engine(const struct screen *screen, const struct view *view, int engine)
{
	double queued = counter_value(view, engine_counter(view, GPUBUSY_QUEUED, engine));
	struct level levels[HISTORY_LENGTH];

	put_name(view, engine_style(engine), view->info->counters[engine].name);
	put_bar(engine_style(engine), view->values[engine], bar_width());
	put_percent(screen, view->values[engine]);
	put_waiting(view, engine, GPUBUSY_WAIT, "wait");
	put_waiting(view, engine, GPUBUSY_SEMAPHORE, "sema");
	if (queued >= 0.5)
		put_format(STYLE_PLAIN, "%s queued ", BYTES(queued));
	put_levels(levels, fill_levels(levels, view, engine, 1), 0);
	end_line();
}

static void draw_memory(const struct view *view, const char *name, enum gpubusy_sensor used_sensor,
			enum gpubusy_sensor total_sensor)
{
	double used = gpubusy_gpu_sensor(view->gpu, used_sensor);
	double total = gpubusy_gpu_sensor(view->gpu, total_sensor);

	if (!(total > 0))
		return;
	put_name(view, STYLE_PLAIN, name);
	put_bar(STYLE_PLAIN, 100 * used / total, bar_width());
	put_right(STYLE_PLAIN, MEASURE(PERCENT, 100 * used / total, false),
		  line_column() + FIGURE_WIDTH - 1);
	put_format(STYLE_PLAIN, "  %s of %s", BYTES(used), BYTES(total));
	end_line();
}

static void put_gauge(const char *name, enum measure measure, double value, double limit)
{
	if (isnan(value))
		return;
	put_format(STYLE_FAINT, " %s ", name);
	put(STYLE_STRONG, MEASURE(measure, value, false));
	if (limit > 0)
		put_format(STYLE_PLAIN, " of %.0f", limit);
	put(STYLE_PLAIN, " ");
}

static void draw_gauges(const struct view *view)
{
	struct gpubusy_gpu *gpu = view->gpu;
	double clock = gpubusy_gpu_sensor(gpu, GPUBUSY_CORE_CLOCK);

	put_gauge("clock", MEGAHERTZ,
		  isnan(clock) ? named_value(view, GPUBUSY_FREQUENCY, "actual") : clock,
		  gpubusy_gpu_sensor(gpu, GPUBUSY_CORE_CLOCK_MAX));
	put_gauge("memory", MEGAHERTZ, gpubusy_gpu_sensor(gpu, GPUBUSY_MEMORY_CLOCK), NAN);
	put_gauge("power", WATTS, gpubusy_gpu_sensor(gpu, GPUBUSY_POWER),
		  gpubusy_gpu_sensor(gpu, GPUBUSY_POWER_LIMIT));
	put_gauge("temp", CELSIUS, gpubusy_gpu_sensor(gpu, GPUBUSY_TEMPERATURE), NAN);
	put_gauge("fan rpm", COUNT, gpubusy_gpu_sensor(gpu, GPUBUSY_FAN), NAN);
	for (unsigned int i = 0; i < view->info->counter_count; i++)
		if (view->info->counters[i].kind == GPUBUSY_RESIDENCY)
			put_gauge(view->info->counters[i].name, PERCENT, view->values[i], NAN);
	put_gauge("interrupts/s", COUNT, named_value(view, GPUBUSY_EVENTS, "interrupts"), NAN);
	if (line_column())
		end_line();
}

/* Equal ones stay in the order of the layout. */
static void keep_busiest_first(struct panel *panel)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < panel->count; i++) {
		struct item item = panel->items[i];
		unsigned int place = kept;

		if (!(item.value > 0))
			continue;
		for (kept++; place && panel->items[place - 1].value < item.value; place--)
			panel->items[place] = panel->items[place - 1];
		panel->items[place] = item;
	}
	panel->count = kept;
}

static void put_item(const struct screen *screen, const struct item *item, int label_width, int end)
{
	int start = line_column();

	put(STYLE_PLAIN, item->label);
	if (item->measure != PERCENT) {
		put(STYLE_PLAIN, " ");
		put_right(STYLE_STRONG, MEASURE(item->measure, item->value, false),
			  MIN(end - 1, start + label_width + 11));
	} else {
		pad_to(STYLE_PLAIN, MIN(start + label_width + 1, end - FIGURE_WIDTH));
		put_bar(load_style(item->value), item->value, end - FIGURE_WIDTH - 1 - line_column());
		put_percent(screen, item->value);
	}
	put(STYLE_PLAIN, " ");
	pad_to(STYLE_PLAIN, end);
}

static void draw_panel(const struct screen *screen, const struct view *view, enum toggle which)
{
	int columns = is_on(screen, WIDE) ? 4 : 2, margin = margin_of(view), label_width = 0;
	int cell_width = (canvas_width() + 2 - margin) / columns;
	struct panel panel;

	fill_panel(&panel, screen->session, view, which);
	put_name(view, STYLE_STRONG, panel.title);
	if (!panel.missing && which != PANEL_SENSORS && panel.items[0].measure == PERCENT &&
	    !is_on(screen, IDLE_UNITS))
		keep_busiest_first(&panel);
	if (panel.missing || !panel.count) {
		put_paragraph(STYLE_FAINT, panel.missing ?: "all idle");
		return;
	}
	for (unsigned int i = 0; i < panel.count; i++)
		label_width = MAX(label_width, (int)strlen(panel.items[i].label));
	for (unsigned int i = 0; i < panel.count; i++) {
		pad_to(STYLE_PLAIN, margin);
		put_item(screen, &panel.items[i], label_width, margin + (i % columns + 1) * cell_width);
		if ((i + 1) % columns == 0 || i + 1 == panel.count)
			end_line();
	}
}

static void draw_remark(const struct view *view, const char *subject, const char *remark)
{
	if (!remark)
		return;
	put_name(view, STYLE_WARNING, subject);
	put_paragraph(STYLE_PLAIN, remark);
}

static void draw_gpu(const struct screen *screen, const struct view *view, int graph_height)
{
	const struct session *session = screen->session;

	if (isnan(view->busy) && view->reports)
		draw_remark(view, "load", gpubusy_gpu_missing(view->gpu, GPUBUSY_FEATURE_LOAD));
	if (session->sample_hz && !view->sampler.reader)
		draw_remark(view, "-s", why_not_sampled(view));
	if (graph_height >= MIN_GRAPH_HEIGHT && view->info->engine_count)
		draw_graph(view, graph_height);
	for (unsigned int i = 0; i < view->info->engine_count; i++)
		draw_engine(screen, view, i);
	draw_memory(view, "VRAM", GPUBUSY_VRAM_USED, GPUBUSY_VRAM_TOTAL);
	draw_memory(view, "GTT", GPUBUSY_GTT_USED, GPUBUSY_GTT_TOTAL);
	draw_gauges(view);
	for (int which = 0; which < PANEL_COUNT; which++)
		if (panel_is_on(&session->settings, which))
			draw_panel(screen, view, which);
}

/* Goes by what may be shown rather than by what is, so that it does not change with the load. */
static int graph_height(const struct screen *screen)
{
	int spare = body_height() - TABLE_RESERVE, graphs = 0, panels = 0;

	for (int which = 0; which < PANEL_COUNT; which++)
		panels += panel_is_on(&screen->session->settings, which);
	for_each_view(view, screen->session) {
		if (!view_shows(screen, view) || !view->info->present)
			continue;
		spare -= 4 + view->info->engine_count +
			 panels * (view->info->vendor_id == VENDOR_AMD ? PANEL_RESERVE : 1);
		graphs += !!view->info->engine_count;
	}
	return graphs ? MIN(spare / graphs, MAX_GRAPH_HEIGHT) : 0;
}

void draw_gpus(const struct screen *screen)
{
	int height = graph_height(screen);

	for_each_view(view, screen->session) {
		int start = body_line();

		if (!view_shows(screen, view))
			continue;
		draw_heading(screen, view);
		if (view->info->present)
			draw_gpu(screen, view, height);
		else
			view->rows = 0;
		view->rows = MAX(view->rows, body_line() - start);
		while (body_line() <= start + view->rows)
			end_line();
	}
}
