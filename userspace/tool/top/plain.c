// SPDX-License-Identifier: GPL-2.0-only
/* A report as lines of text. */
#include "logs.h"
#include "panels.h"

static void print_panels(const struct session *session, const struct view *view, bool precise)
{
	struct panel panel;

	for (int which = 0; which < PANEL_COUNT; which++) {
		if (!panel_is_on(&session->settings, which))
			continue;
		fill_panel(&panel, session, view, which);
		printf("  %s:", panel.title);
		if (panel.missing)
			printf(" %s", panel.missing);
		for (unsigned int i = 0; !panel.missing && i < panel.count; i++)
			printf("%s %s %s", i ? "," : "", panel.items[i].label,
			       MEASURE(panel.items[i].measure, panel.items[i].value, precise));
		putchar('\n');
	}
}

void print_plain(const struct session *session)
{
	bool precise = session->settings.on[HIGH_PRECISION];
	const struct gpubusy_usage *usage;

	for_each_view(view, session) {
		const struct gpubusy_info *info = view->info;

		printf("%s %s %s", info->label,
		       info->present ? gpubusy_state_name(view->reading->state) : "gone",
		       MEASURE(PERCENT, view->busy, precise));
		for (unsigned int i = 0; info->present && i < info->engine_count; i++)
			printf(", %s %s", info->counters[i].name,
			       MEASURE(PERCENT, view->values[i], precise));
		putchar('\n');
		if (!info->present)
			continue;
		print_panels(session, view, precise);
		for (unsigned int i = 0; (usage = gpubusy_gpu_process(view->gpu, i)); i++)
			printf("  %7d %6s %s\n", usage->pid, MEASURE(PERCENT, usage->busy, precise),
			       SAFE(usage->name));
	}
}
