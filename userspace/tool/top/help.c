// SPDX-License-Identifier: GPL-2.0-only
/* The help screen: every key, and whether it is on. */
#include "screen.h"

#define SECOND_COLUMN 38

static const char *const actions[][2] = {
	{ "< >", "sort by another column" },
	{ "Up Down", "select a process" },
	{ "k", "end the selected process" },
	{ "PgUp PgDn", "scroll; also Home and End" },
	{ "Tab", "one GPU at a time, then all" },
	{ "l", "log the panels to umr.log" },
	{ "W", "save these settings" },
	{ "h", "this help" },
	{ "q", "quit" },
};

static void put_toggle(const struct screen *screen, enum toggle toggle)
{
	const struct toggle_info *info = &toggles[toggle];

	put_format(STYLE_HEADING, " %c ", info->key);
	put(STYLE_PLAIN, is_on(screen, toggle) ? "[x] " : "[ ] ");
	if (info->title)
		put_format(STYLE_STRONG, "%-8s", info->title);
	put(STYLE_PLAIN, info->help);
}

void draw_help(const struct screen *screen)
{
	end_line();
	put(STYLE_STRONG, " Panels");
	pad_to(STYLE_PLAIN, SECOND_COLUMN);
	put(STYLE_STRONG, " Settings");
	end_line();
	for (int i = 0; i < PANEL_COUNT; i++) {
		put_toggle(screen, i);
		pad_to(STYLE_PLAIN, SECOND_COLUMN);
		if (PANEL_COUNT + i < TOGGLE_COUNT)
			put_toggle(screen, PANEL_COUNT + i);
		end_line();
	}
	end_line();
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		put_format(STYLE_HEADING, " %-10s", actions[i][0]);
		put(STYLE_PLAIN, actions[i][1]);
		if (i % 2 || i == ARRAY_SIZE(actions) - 1)
			end_line();
		else
			pad_to(STYLE_PLAIN, SECOND_COLUMN);
	}
	end_line();
	put(STYLE_FAINT, " A figure that cannot be read shows as \"-\". See gpubusy-top(1).");
	end_line();
}
