// SPDX-License-Identifier: GPL-2.0-only
/* What each key does. help.c tells the user. */
#include <curses.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "screen.h"

#define KEY_ESCAPE 033

static void toggle_logger(struct screen *screen)
{
	if (screen->log.file)
		csv_log_close(&screen->log);
	else if (csv_log_open(&screen->log))
		notify(screen, "Cannot log to %s: %m", screen->log.path);
	else
		notify(screen, "Logging to %s", screen->log.path);
}

static void write_settings(struct screen *screen)
{
	char *path;

	if (save_settings(&screen->session->settings, screen->as_umr, &path))
		notify(screen, "Cannot save to %s: %m", path);
	else
		notify(screen, "Saved to %s", path);
	free(path);
}

static void move_sort(struct screen *screen, int step)
{
	enum column *sort = &screen->session->settings.sort;

	do
		*sort = (*sort + COLUMN_COUNT + step) % COLUMN_COUNT;
	while (!column_shows(screen, *sort));
}

/* The descriptor makes sure that the answer is about the same process. */
static void ask_to_end(struct screen *screen)
{
	if (!screen->selected_pid) {
		notify(screen, "Select a process with Up and Down first");
		return;
	}
	screen->doomed = pidfd_open(screen->selected_pid, 0);
	if (screen->doomed < 0)
		notify(screen, "Process %d: %m", screen->selected_pid);
	else
		notify(screen, "Send SIGTERM to process %d? (y/n)", screen->selected_pid);
}

static void take_answer(struct screen *screen, int key)
{
	if (key == 'y' && pidfd_send_signal(screen->doomed, SIGTERM, NULL, 0))
		notify(screen, "Cannot send SIGTERM: %m");
	close(screen->doomed);
	screen->doomed = -1;
}

static void show_help(struct screen *screen, bool helping)
{
	screen->helping = helping;
	screen->first_line = 0;
}

static void move_selection(struct screen *screen, int step)
{
	if (screen->helping || screen->as_umr || is_on(screen, BY_CGROUP))
		screen->first_line += step;
	else
		screen->step += step;
}

static bool move_about(struct screen *screen, int key)
{
	if (key == KEY_UP || key == KEY_DOWN)
		move_selection(screen, key == KEY_UP ? -1 : 1);
	else if (key == KEY_PPAGE || key == KEY_NPAGE)
		screen->first_line += (key == KEY_PPAGE ? -1 : 1) * body_height();
	else if (key == KEY_HOME || key == KEY_END)
		screen->first_line = key == KEY_HOME ? 0 : INT_MAX / 2;
	else if (key == '<' || key == KEY_LEFT)
		move_sort(screen, -1);
	else if (key == '>' || key == KEY_RIGHT)
		move_sort(screen, 1);
	else
		return false;
	return true;
}

static void flip(struct screen *screen, int key)
{
	for (int i = 0; i < TOGGLE_COUNT; i++) {
		if (toggles[i].key != key)
			continue;
		screen->session->settings.on[i] ^= true;
		if (i <= HIGH_FREQUENCY)
			session_apply(screen->session);
	}
}

static bool take_key(struct screen *screen, int key)
{
	if (move_about(screen, key))
		return true;
	for_each_view(view, screen->session)
		view->rows = 0;
	switch (key) {
	case 'q':
	case KEY_F(10):
		if (!screen->helping)
			return false;
		show_help(screen, false);
		break;
	case 'h':
	case '?':
	case KEY_F(1):
		show_help(screen, !screen->helping);
		break;
	case KEY_ESCAPE:
		show_help(screen, false);
		screen->selected_pid = 0;
		break;
	case '\t':
		screen->only = screen->only ? screen->only->next : screen->session->views;
		break;
	case 'k':
		ask_to_end(screen);
		break;
	case 'l':
		toggle_logger(screen);
		break;
	case 'W':
		write_settings(screen);
		break;
	default:
		flip(screen, key);
	}
	return true;
}

bool take_keys(struct screen *screen)
{
	for (int key; (key = getch()) != ERR;) {
		screen->notice_ends_ns = 0;
		if (screen->doomed >= 0)
			take_answer(screen, key);
		else if (!take_key(screen, key))
			return false;
		/* The next key may be about the process that this one selects. */
		if (screen->step)
			draw_screen(screen);
	}
	return true;
}
