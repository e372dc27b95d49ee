/* SPDX-License-Identifier: GPL-2.0-only */
/* The live screen. */
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include "canvas.h"
#include "logs.h"

/**
 * struct screen - what the keys have done that is not a setting
 * @session: the figures
 * @as_umr: look as umr does, and use its settings file
 * @helping: the help is showing
 * @only: the one GPU to show, or NULL for all
 * @first_line: of the body, at the top
 * @selected_gpu: with @selected_pid, the selected process
 * @selected_pid: or 0 for none
 * @step: rows by which to move the selection when the table is next drawn
 * @selected_line: where it then is in the body; -1 unless it has just moved
 * @doomed: a descriptor of the process that the user is being asked about, or -1
 * @log: the CSV logger
 * @notice: takes the footer's place until @notice_ends_ns, or the next key
 * @notice_ends_ns: see @notice
 */
struct screen {
	struct session *session;
	bool as_umr, helping;
	const struct view *only;
	int first_line;
	const struct view *selected_gpu;
	pid_t selected_pid;
	int step, selected_line, doomed;
	struct csv_log log;
	char notice[512];
	uint64_t notice_ends_ns;
};

static inline bool view_shows(const struct screen *screen, const struct view *view)
{
	return !screen->only || screen->only == view;
}

static inline bool is_on(const struct screen *screen, enum toggle toggle)
{
	return screen->session->settings.on[toggle];
}

/* screen.c */
void draw_screen(struct screen *screen);
__attribute__((format(printf, 2, 3))) void notify(struct screen *screen, const char *format, ...);
int shown_view_count(const struct screen *screen);

/* keys.c. Returns false to quit. */
bool take_keys(struct screen *screen);

/* gpu-section.c */
void draw_gpus(const struct screen *screen);

/* table.c */
void draw_table(struct screen *screen);
bool column_shows(const struct screen *screen, enum column column);

/* umr-screen.c */
void draw_as_umr(const struct screen *screen);

/* help.c */
void draw_help(const struct screen *screen);

#endif
