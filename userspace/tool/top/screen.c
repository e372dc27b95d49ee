// SPDX-License-Identifier: GPL-2.0-only
/* Puts a frame together: the title, a body and the footer. */
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "screen.h"

#define NOTICE_NS (10 * NS_PER_S)

void notify(struct screen *screen, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(screen->notice, sizeof(screen->notice), format, arguments);
	va_end(arguments);
	screen->notice_ends_ns = now_ns() + NOTICE_NS;
}

int shown_view_count(const struct screen *screen)
{
	int count = 0;

	for_each_view(view, screen->session)
		count += view_shows(screen, view) && view->info->present;
	return count;
}

/* The slowest rate behind what is shown, or 0 if nothing is sampled. */
static unsigned int shown_sample_hz(const struct screen *screen)
{
	unsigned int slowest = 0;

	for_each_view(view, screen->session) {
		unsigned int hz = view->sampler.sample_hz ?: view->info->sample_hz;

		if (view_shows(screen, view) && view->info->present && hz)
			slowest = MIN(slowest ?: hz, hz);
	}
	return slowest;
}

static void draw_title(const struct screen *screen)
{
	enum style style = screen->as_umr ? STYLE_PLAIN : STYLE_BANNER;
	unsigned int hz = shown_sample_hz(screen);
	static char host[HOST_NAME_MAX + 1];
	time_t now = time(NULL);
	int shown = 0;
	char date[32];

	if (!*host)
		gethostname(host, sizeof(host) - 1);
	put_format(style, "(%s[", SAFE(host));
	for_each_view(view, screen->session)
		if (view_shows(screen, view) && view->info->present)
			put_format(style, "%s%s", shown++ ? "," : "",
				   screen->as_umr ? SAFE(gpubusy_gpu_name(view->gpu)) :
						    view->info->label);
	put(style, screen->log.file ? "]) (logger enabled) (" : "]) (");
	if (hz)
		put_format(style, "sample @ %.3gms, ", 1000.0 / hz);
	strftime(date, sizeof(date), "%a %b %e %T %Y", localtime_r(&now, &(struct tm){}));
	put_format(style, "report @ %llums) -- %s", session_interval_ns(screen->session) / NS_PER_MS,
		   date);
	pad_to(style, canvas_width());
	end_line();
}

static void draw_footer(const struct screen *screen, bool has_more)
{
	static const char *const hints[][2] = {
		{ "q", "quit" }, { "h", "help" }, { "a", "all panels" }, { "<>", "sort" },
		{ "p", "cgroups" }, { "k", "end process" }, { "Tab", "one GPU" }, { "l", "log" },
		{ "W", "save" },
	};

	if (screen->doomed >= 0 || now_ns() < screen->notice_ends_ns) {
		put(STYLE_WARNING, SAFE(screen->notice));
		return;
	}
	if (has_more)
		put(STYLE_WARNING, "PgDn more  ");
	for (size_t i = 0; i < (screen->as_umr ? 2 : ARRAY_SIZE(hints)); i++) {
		if (line_column() + strlen(hints[i][0]) + strlen(hints[i][1]) >= (size_t)canvas_width())
			break;
		put(STYLE_HEADING, hints[i][0]);
		put(STYLE_PLAIN, " ");
		put(STYLE_PLAIN, hints[i][1]);
		put(STYLE_PLAIN, "  ");
	}
}

static int draw_body(struct screen *screen)
{
	begin_frame(screen->first_line);
	draw_title(screen);
	if (screen->helping) {
		draw_help(screen);
	} else if (screen->as_umr) {
		draw_as_umr(screen);
	} else {
		draw_gpus(screen);
		draw_table(screen);
	}
	return begin_footer();
}

void draw_screen(struct screen *screen)
{
	int length, first = screen->first_line;

	screen->selected_line = -1;
	length = draw_body(screen);
	if (screen->selected_line >= 0)
		first = MAX(MIN(first, screen->selected_line),
			    screen->selected_line - body_height() + 1);
	first = MAX(MIN(first, length - body_height()), 0);
	if (first != screen->first_line) {
		screen->first_line = first;
		draw_body(screen);
	}
	draw_footer(screen, first + body_height() < length);
	end_frame();
}
