// SPDX-License-Identifier: GPL-2.0-only
/* Reads and writes top's own settings file, and umr's. */
#include <ini.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "settings.h"
#include "tool.h"

#define UMR_FILE	".umrtop"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

const struct toggle_info toggles[TOGGLE_COUNT] = {
	[PANEL_GRBM] = { 's', "grbm", "the main units", "GRBM" },
	[PANEL_GFX_PWR] = { 'G', "gfxpwr", "power gating", "GFX PWR" },
	[PANEL_SENSORS] = { 'n', "sensors", "clocks, heat, power", "Sensors" },
	[PANEL_TA] = { 't', "ta", "texture addresser", "TA" },
	[PANEL_VGT] = { 'g', "vgt", "vertex grouper", "VGT" },
	[PANEL_UVD] = { 'u', "uvd", "video decoder", "UVD" },
	[PANEL_VCE] = { 'c', "vce", "video encoder", "VCE" },
	[PANEL_MC_HUB] = { 'm', "memory_hub", "memory hub", "MC HUB" },
	[PANEL_SDMA] = { 'd', "sdma", "copy engines", "SDMA" },
	[PANEL_DRM] = { 'r', "drm", "evictions, fences", "DRM" },
	[PANEL_VRAM] = { 'v', "vram", "memory in detail", "VRAM" },
	[PANEL_SRBM] = { 'b', "srbm", "memory controller, bus", "SRBM" },
	[ALL_PANELS] = { 'a', "all", "all panels" },
	[HIGH_PRECISION] = { '1', "high_precision", "1000 samples a second, tenths" },
	[HIGH_FREQUENCY] = { '2', "high_frequency", "10 reports a second" },
	[WIDE] = { 'w', "wide", "four columns in panels" },
	[IDLE_UNITS] = { 'i', "idle_units", "idle units too, in fixed order" },
	[BY_CGROUP] = { 'p', "cgroups", "cgroups in place of processes" },
	[REVERSE_SORT] = { 'R', "reverse", "reverse the sort" },
};

const char *const column_names[COLUMN_COUNT] = {
	"PID", "USER", "GPU", "BUSY", "ENGINE", "TIME", "VRAM", "VISIBLE", "SYSTEM", "NAME", "CGROUP",
};

static const enum toggle umr_lines[] = {
	WIDE, PANEL_VRAM, HIGH_PRECISION, HIGH_FREQUENCY, ALL_PANELS, PANEL_DRM, PANEL_TA, PANEL_VGT,
	PANEL_UVD, PANEL_VCE, PANEL_GFX_PWR, PANEL_GRBM, PANEL_MC_HUB, PANEL_SDMA, PANEL_SENSORS,
};

char *join_path(const char *directory, const char *name)
{
	char *path;

	return must(asprintf(&path, "%s/%s", directory, name) < 0 ? NULL : path);
}

char *home_path(const char *name)
{
	const char *home = getenv("HOME");

	if (!home || !*home) {
		const struct passwd *user = getpwuid(getuid());

		home = user ? user->pw_dir : "";
	}
	return join_path(home, name);
}

static char *own_path(void)
{
	const char *directory = getenv("XDG_CONFIG_HOME");

	if (directory && *directory == '/')
		return join_path(directory, "gpubusy/top.ini");
	return home_path(".config/gpubusy/top.ini");
}

static bool parse_switch(const char *text, bool *on)
{
	*on = *text == '1';
	return (*text == '0' || *text == '1') && !text[1];
}

static int take_setting(void *user, const char *section, const char *name, const char *value)
{
	struct settings *settings = user;

	for (int i = 0; i < TOGGLE_COUNT; i++)
		if (!strcasecmp(name, toggles[i].name))
			return parse_switch(value, &settings->on[i]);
	for (int i = 0; i < COLUMN_COUNT; i++) {
		if (!strcasecmp(name, "sort") && !strcasecmp(value, column_names[i])) {
			settings->sort = i;
			return true;
		}
	}
	return false;
}

static void read_own(FILE *file, const char *path, struct settings *settings)
{
	int line = ini_parse_file(file, take_setting, settings);

	if (line)
		errx(1, "%s:%d: not a setting that gpubusy-top(1) lists", SAFE(path), line);
}

/* Older versions of umr wrote fewer lines; what is left out is off. */
static void read_umr(FILE *file, const char *path, struct settings *settings)
{
	char word[16];

	memset(settings->on, 0, sizeof(settings->on));
	(void)!fscanf(file, BYTE_ORDER_MARK);
	for (size_t i = 0; i < ARRAY_SIZE(umr_lines) && fscanf(file, "%15s", word) == 1; i++)
		if (!parse_switch(word, &settings->on[umr_lines[i]]))
			errx(1, "%s: value %zu (%s) must be 0 or 1, not '%s'", SAFE(path), i + 1,
			     toggles[umr_lines[i]].name, SAFE(word));
}

/* Frees @path. A home that is out of reach, as after setpriv, counts as an empty one. */
static bool load(char *path, struct settings *settings,
		 void (*reader)(FILE *, const char *, struct settings *))
{
	bool found = !access(path, F_OK);

	if (found) {
		FILE *file = fopen(path, "re");

		if (file)
			reader(file, path, settings);
		if (!file || ferror(file))
			err(1, "%s", SAFE(path));
		fclose(file);
	}
	free(path);
	return found;
}

void load_settings(struct settings *settings, bool as_umr)
{
	*settings = (struct settings){
		.on = { [PANEL_GRBM] = true, [PANEL_TA] = as_umr, [PANEL_VGT] = as_umr },
		.sort = COLUMN_BUSY,
	};
	if (as_umr || !load(own_path(), settings, read_own))
		load(home_path(UMR_FILE), settings, read_umr);
}

/* Opening the file reports whatever goes wrong here. */
static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
}

int save_settings(const struct settings *settings, bool as_umr, char **path)
{
	FILE *file;

	*path = as_umr ? home_path(UMR_FILE) : own_path();
	make_parents(*path);
	file = fopen(*path, "we");
	if (!file)
		return -1;
	if (as_umr) {
		for (size_t i = 0; i < ARRAY_SIZE(umr_lines); i++)
			fprintf(file, "%d\n", settings->on[umr_lines[i]]);
	} else {
		for (int i = 0; i < TOGGLE_COUNT; i++)
			fprintf(file, "%s = %d\n", toggles[i].name, settings->on[i]);
		fprintf(file, "sort = %s\n", column_names[settings->sort]);
	}
	return fclose(file) ? -1 : 0;
}
