// SPDX-License-Identifier: GPL-2.0-only
/* The table of processes or cgroups. */
#include <math.h>
#include <pwd.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "panels.h"
#include "screen.h"

/* Narrower screens go without the columns that matter least. */
#define ROOMY_WIDTH 100

/* It is sorted by @text, or where that is NULL by @number. */
struct row {
	const struct view *view;
	const struct gpubusy_usage *usage;
	const char *text;
	double number;
};

/* A negative width is aligned to the left. */
static const int least_widths[COLUMN_COUNT] = {
	[COLUMN_PID] = 7, [COLUMN_USER] = -8, [COLUMN_GPU] = -5, [COLUMN_BUSY] = 6,
	[COLUMN_ENGINE] = -6, [COLUMN_TIME] = 8, [COLUMN_VRAM] = 8, [COLUMN_VISIBLE] = 8,
	[COLUMN_SYSTEM] = 8, [COLUMN_NAME] = -15, [COLUMN_CGROUP] = -255,
};

bool column_shows(const struct screen *screen, enum column column)
{
	switch (column) {
	case COLUMN_PID:
	case COLUMN_USER:
	case COLUMN_NAME:
		return !is_on(screen, BY_CGROUP);
	case COLUMN_GPU:
		return shown_view_count(screen) > 1;
	case COLUMN_VISIBLE:
		return panel_is_on(&screen->session->settings, PANEL_VRAM);
	case COLUMN_CGROUP:
		return is_on(screen, BY_CGROUP) || canvas_width() >= ROOMY_WIDTH;
	default:
		return true;
	}
}

/* Cut short, the name of a card or an engine could be another's. A column that is hidden gets 0. */
static void choose_widths(const struct screen *screen, int *widths)
{
	memcpy(widths, least_widths, sizeof(least_widths));
	for_each_view(view, screen->session) {
		widths[COLUMN_GPU] = MIN(widths[COLUMN_GPU], -(int)strlen(view->info->label));
		for (unsigned int i = 0; i < view->info->engine_count; i++)
			widths[COLUMN_ENGINE] = MIN(widths[COLUMN_ENGINE],
						    -(int)strlen(view->info->counters[i].name));
	}
	for (int column = 0; column < COLUMN_COUNT; column++)
		if (!column_shows(screen, column))
			widths[column] = 0;
}

struct user {
	uid_t uid;
	char name[32];
};

static int compare_users(const void *left, const void *right)
{
	const struct user *a = left, *b = right;

	return (a->uid > b->uid) - (a->uid < b->uid);
}

/* Asking may mean asking a server, so the answers are kept. */
static const char *user_name(uid_t uid)
{
	static void *users;
	struct user **known = tfind(&(struct user){ .uid = uid }, &users, compare_users), *user;
	const struct passwd *entry;

	if (uid == (uid_t)-1)
		return "";
	if (known)
		return (*known)->name;
	user = must(malloc(sizeof(*user)));
	user->uid = uid;
	entry = getpwuid(uid);
	if (entry)
		safe_text(user->name, sizeof(user->name), entry->pw_name);
	else
		sprintf(user->name, "%u", uid);
	known = must(tsearch(user, &users, compare_users));
	return (*known)->name;
}

/* The engine that it is using most, or else has used most. */
static const char *main_engine(const struct row *row)
{
	const struct gpubusy_usage *usage = row->usage;
	const char *name = "";
	double most = 0;

	for (unsigned int i = 0; i < row->view->info->engine_count; i++) {
		double use = usage->busy > 0 ? usage->engine_busy[i] : (double)usage->engine_ns[i];

		if (use > most) {
			most = use;
			name = row->view->info->counters[i].name;
		}
	}
	return name;
}

static double seconds_used(const struct row *row)
{
	uint64_t sum = 0;

	for (unsigned int i = 0; i < row->view->info->engine_count; i++)
		sum += row->usage->engine_ns[i];
	return sum || !isnan(row->usage->busy) ? (double)sum / NS_PER_S : NAN;
}

/* NULL for a column of numbers. */
static const char *text_in(const struct row *row, enum column column)
{
	switch (column) {
	case COLUMN_USER:
		return user_name(row->usage->uid);
	case COLUMN_GPU:
		return row->view->info->label;
	case COLUMN_ENGINE:
		return main_engine(row);
	case COLUMN_NAME:
		return row->usage->name;
	case COLUMN_CGROUP:
		return row->usage->cgroup;
	default:
		return NULL;
	}
}

static double number_in(const struct row *row, enum column column)
{
	switch (column) {
	case COLUMN_PID:
		return row->usage->pid;
	case COLUMN_TIME:
		return seconds_used(row);
	case COLUMN_VRAM:
		return row->usage->vram_bytes;
	case COLUMN_VISIBLE:
		return row->usage->visible_vram_bytes;
	case COLUMN_SYSTEM:
		return row->usage->system_bytes;
	default:
		return row->usage->busy;
	}
}

static bool descends(const struct screen *screen)
{
	enum column sort = screen->session->settings.sort;

	return (sort == COLUMN_PID || least_widths[sort] < 0) == is_on(screen, REVERSE_SORT);
}

/* Ties go by process, so that idle ones do not swap places. */
static int compare_rows(const void *left, const void *right, void *descending)
{
	const struct row *a = left, *b = right;
	int order = a->text ? strcmp(a->text, b->text) : (a->number > b->number) - (a->number < b->number);

	if (*(const bool *)descending)
		order = -order;
	return order ?: a->usage->pid - b->usage->pid ?: strcmp(a->usage->name, b->usage->name);
}

static int collect_rows(const struct screen *screen, struct row **rows)
{
	enum column sort = screen->session->settings.sort;
	bool cgroups = is_on(screen, BY_CGROUP), descending = descends(screen);
	unsigned int room = 1;
	int count = 0;

	for_each_view(view, screen->session)
		room += cgroups ? view->reading->cgroup_count : view->reading->process_count;
	*rows = must(calloc(room, sizeof(**rows)));
	for_each_view(view, screen->session) {
		for (unsigned int i = 0; view_shows(screen, view) && view->info->present; i++) {
			const struct gpubusy_usage *usage = cgroups ? gpubusy_gpu_cgroup(view->gpu, i) :
								      gpubusy_gpu_process(view->gpu, i);
			struct row *row = &(*rows)[count];

			if (!usage)
				break;
			row->view = view;
			row->usage = usage;
			row->text = text_in(row, sort);
			row->number = isnan(number_in(row, sort)) ? -1 : number_in(row, sort);
			count++;
		}
	}
	qsort_r(*rows, count, sizeof(**rows), compare_rows, &descending);
	return count;
}

/* Returns the selected row, or -1. The selection ends with its process. */
static int update_selection(struct screen *screen, const struct row *rows, int count)
{
	int selected = -1;

	for (int i = 0; screen->selected_pid && i < count; i++)
		if (rows[i].view == screen->selected_gpu && rows[i].usage->pid == screen->selected_pid)
			selected = i;
	if (screen->step && count) {
		selected = MAX(MIN(selected + screen->step, count - 1), 0);
		screen->selected_line = body_line() + selected;
	}
	screen->step = 0;
	screen->selected_gpu = selected < 0 ? NULL : rows[selected].view;
	screen->selected_pid = selected < 0 ? 0 : rows[selected].usage->pid;
	return selected;
}

static void put_field(enum style style, const char *text, int width)
{
	char fitted[1024];

	if (width < 0)
		put(style, fit_text(fitted, sizeof(fitted), text,
				    MIN(-width, canvas_width() - line_column())));
	else
		put_right(style, text, line_column() + width);
}

static const char *format_number(char buffer[static 16], const struct screen *screen,
				 const struct row *row, enum column column)
{
	double value = number_in(row, column);

	if (column == COLUMN_PID)
		return value ? format_measure(buffer, COUNT, value, false) : "";
	if (column == COLUMN_BUSY)
		return format_measure(buffer, PERCENT, value, is_on(screen, HIGH_PRECISION));
	if (column != COLUMN_TIME || isnan(value))
		return format_bytes(buffer, value);
	if (value < 3600)
		snprintf(buffer, 16, "%.0f:%04.1f", floor(value / 60), floor(fmod(value, 60) * 10) / 10);
	else
		snprintf(buffer, 16, "%.1fh", value / 3600);
	return buffer;
}

static void draw_row(const struct screen *screen, const int *widths, const struct row *row,
		     enum style style)
{
	for (int column = 0; line_shows() && column < COLUMN_COUNT; column++) {
		bool coloured = column == COLUMN_BUSY && style == STYLE_PLAIN;
		char buffer[16];

		if (!widths[column])
			continue;
		put_field(coloured ? load_style(row->usage->busy) : style,
			  text_in(row, column == COLUMN_CGROUP && is_on(screen, BY_CGROUP) ?
				       COLUMN_NAME : column) ?:
			  format_number(buffer, screen, row, column), widths[column]);
		put(style, " ");
	}
	end_line();
}

static void draw_header(const struct screen *screen, const int *widths)
{
	for (int column = 0; column < COLUMN_COUNT; column++) {
		bool sorted = column == (int)screen->session->settings.sort;
		enum style style = sorted ? STYLE_SORTED : STYLE_BANNER;

		if (!widths[column])
			continue;
		put_field(style, column_names[column], column == COLUMN_CGROUP ? 6 : widths[column]);
		put(style, !sorted ? " " : descends(screen) ? "v" : "^");
	}
	pad_to(STYLE_BANNER, canvas_width());
	end_line();
}

void draw_table(struct screen *screen)
{
	const char *missing = NULL;
	struct row *rows;
	int count = collect_rows(screen, &rows), selected, widths[COLUMN_COUNT];

	choose_widths(screen, widths);
	draw_header(screen, widths);
	selected = update_selection(screen, rows, count);
	for (int i = 0; i < count; i++)
		draw_row(screen, widths, &rows[i], i == selected ? STYLE_SORTED :
						   rows[i].usage->ended ? STYLE_FAINT : STYLE_PLAIN);
	free(rows);

	for_each_view(view, screen->session) {
		struct row rest = { .view = view, .usage = gpubusy_gpu_unattributed(view->gpu) };

		if (!view_shows(screen, view) || !view->info->present || !view->reports)
			continue;
		if (rest.usage && !isnan(rest.usage->busy))
			draw_row(screen, widths, &rest, STYLE_FAINT);
		if (!missing)
			missing = gpubusy_gpu_missing(view->gpu, GPUBUSY_FEATURE_PROCESSES);
	}
	if (missing)
		put_paragraph(STYLE_FAINT, missing);
}
