// SPDX-License-Identifier: GPL-2.0-only
/* Appends the panels' figures to umr.log. A new header comes whenever the columns change. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "logs.h"
#include "panels.h"

int csv_log_open(struct csv_log *log)
{
	const char *directory = getenv("UMR_LOGGER");

	free(log->path);
	log->path = directory && *directory ? join_path(directory, "umr.log") : home_path("umr.log");
	log->file = fopen(log->path, "ae");
	return log->file ? 0 : -1;
}

void csv_log_close(struct csv_log *log)
{
	if (log->file)
		fclose(log->file);
	free(log->header);
	log->file = NULL;
	log->header = NULL;
}

static void put_value(FILE *row, const struct item *item, bool precise)
{
	int scale = item->measure == WATTS ? 100 : item->measure == PERCENT && precise ? 10 : 1;

	if (!isnan(item->value))
		fprintf(row, "%lld", llround(item->value * scale));
	fputc(',', row);
}

static void put_view(FILE *header, FILE *row, const struct session *session, const struct view *view)
{
	struct panel panel;

	for (int which = 0; which < PANEL_COUNT; which++) {
		if (which == PANEL_VRAM || !panel_is_on(&session->settings, which))
			continue;
		fill_panel(&panel, session, view, which);
		for (unsigned int i = 0; i < panel.count; i++) {
			if (session->views->next)
				fprintf(header, "%s.", view->info->label);
			fprintf(header, "%s.%s,", panel.title, panel.items[i].label);
			put_value(row, &panel.items[i], session->settings.on[HIGH_PRECISION]);
		}
	}
}

int csv_log_write(struct csv_log *log, const struct session *session)
{
	bool precise = session->settings.on[HIGH_PRECISION];
	char *names, *values;
	size_t sizes[2];
	FILE *header = must(open_memstream(&names, &sizes[0]));
	FILE *row = must(open_memstream(&values, &sizes[1]));
	int error;

	for_each_view(view, session)
		if (view->info->present)
			put_view(header, row, session, view);
	if (fclose(header) || fclose(row))
		must(NULL);

	if (!log->header || strcmp(log->header, names) != 0 || log->precise != precise)
		fprintf(log->file, "Time (seconds),%s\n", names);
	fprintf(log->file, "%f,%s\n", (double)session->report_ns / NS_PER_S, values);
	free(values);
	free(log->header);
	log->header = names;
	log->precise = precise;
	if (!fflush(log->file))
		return 0;
	error = errno;
	csv_log_close(log);
	errno = error;
	return -1;
}
