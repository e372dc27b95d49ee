/* SPDX-License-Identifier: GPL-2.0-only */
/* What the keys switch, and the files that keep it. */
#ifndef TOP_SETTINGS_H
#define TOP_SETTINGS_H

#include <stdbool.h>

/* The panels come first, in the order of umr's screen and log. */
enum toggle {
	PANEL_GRBM,
	PANEL_GFX_PWR,
	PANEL_SENSORS,
	PANEL_TA,
	PANEL_VGT,
	PANEL_UVD,
	PANEL_VCE,
	PANEL_MC_HUB,
	PANEL_SDMA,
	PANEL_DRM,
	PANEL_VRAM,
	PANEL_SRBM,
	PANEL_COUNT,
	ALL_PANELS = PANEL_COUNT,
	HIGH_PRECISION,
	HIGH_FREQUENCY,
	WIDE,
	IDLE_UNITS,
	BY_CGROUP,
	REVERSE_SORT,
	TOGGLE_COUNT,
};

/**
 * struct toggle_info - one switch
 * @key: flips it
 * @name: in the settings file
 * @help: for the help screen
 * @title: a panel's. For one of units it is also their group in the layout.
 */
struct toggle_info {
	char key;
	const char *name, *help, *title;
};

/* Of the process table, from the left. */
enum column {
	COLUMN_PID,
	COLUMN_USER,
	COLUMN_GPU,
	COLUMN_BUSY,
	COLUMN_ENGINE,
	COLUMN_TIME,
	COLUMN_VRAM,
	COLUMN_VISIBLE,
	COLUMN_SYSTEM,
	COLUMN_NAME,
	COLUMN_CGROUP,
	COLUMN_COUNT,
};

extern const struct toggle_info toggles[TOGGLE_COUNT];
extern const char *const column_names[COLUMN_COUNT];

struct settings {
	bool on[TOGGLE_COUNT];
	enum column sort;
};

static inline bool panel_is_on(const struct settings *settings, enum toggle panel)
{
	return settings->on[panel] || settings->on[ALL_PANELS];
}

/* The caller frees these. */
char *join_path(const char *directory, const char *name);
char *home_path(const char *name);

/* With @as_umr the defaults and the file are umr's. A bad file is reported, and ends the program. */
void load_settings(struct settings *settings, bool as_umr);

/* Returns -1 with errno set, or 0. Either way the caller frees @path. */
int save_settings(const struct settings *settings, bool as_umr, char **path);

#endif
