// SPDX-License-Identifier: GPL-2.0-only
/* Reads and writes top's own settings file, and umr's. */
#include <errno.h>
#include <fcntl.h>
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
#define MAX_FILE_KIB	64
#define BLANKS		" \t\r\n"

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

/* @rest is the text after line number @line, or NULL. */
struct parser {
	struct settings *settings;
	const char *path;
	char *rest;
	int line;
};

/* inih knows no lone CR, and would take an indented line or the tail of a long one for a value. */
static char *next_line(char *line, int size, void *stream)
{
	struct parser *parser = stream;
	char *start = parser->rest, *end;

	if (!start)
		return NULL;
	start += strspn(start, " \t");
	end = start + strcspn(start, "\r\n");
	parser->rest = *end ? end + (strncmp(end, "\r\n", 2) ? 1 : 2) : NULL;
	parser->line++;
	snprintf(line, size, "%.*s", (int)(end - start), start);
	return line;
}

static bool parse_column(const char *text, enum column *column)
{
	for (*column = 0; *column < COLUMN_COUNT; ++*column)
		if (!strcasecmp(text, column_names[*column]))
			return true;
	return false;
}

static int take_setting(void *user, const char *section, const char *name, const char *value)
{
	struct parser *parser = user;

	if (!strcasecmp(name, "sort")) {
		if (parse_column(value, &parser->settings->sort))
			return true;
		errx(1, "%s:%d: sort takes a column of the table, such as BUSY, not '%s'",
		     SAFE(parser->path), parser->line, SAFE(value));
	}
	for (int i = 0; i < TOGGLE_COUNT; i++) {
		if (strcasecmp(name, toggles[i].name) != 0)
			continue;
		if (parse_switch(value, &parser->settings->on[i]))
			return true;
		errx(1, "%s:%d: %s must be 0 or 1, not '%s'", SAFE(parser->path), parser->line,
		     toggles[i].name, SAFE(value));
	}
	errx(1, "%s:%d: '%s' is not a setting that gpubusy-top(1) lists", SAFE(parser->path),
	     parser->line, SAFE(name));
}

static void parse_own(char *text, const char *path, struct settings *settings)
{
	struct parser parser = { .settings = settings, .path = path, .rest = text };
	int line = ini_parse_stream(next_line, &parser, take_setting, &parser);

	if (line)
		errx(1, "%s:%d: not a line of the form 'SETTING = VALUE'", SAFE(path), line);
}

/* Older versions of umr wrote fewer lines; what is left out is off. */
static void parse_umr(char *text, const char *path, struct settings *settings)
{
	const char *word = strtok_r(text, BLANKS, &text);

	memset(settings->on, 0, sizeof(settings->on));
	for (size_t i = 0; word && i < ARRAY_SIZE(umr_lines); i++, word = strtok_r(NULL, BLANKS, &text))
		if (!parse_switch(word, &settings->on[umr_lines[i]]))
			errx(1, "%s: value %zu (%s) must be 0 or 1, not '%s'", SAFE(path), i + 1,
			     toggles[umr_lines[i]].name, SAFE(word));
}

/* Returns the text in @buffer, past any byte-order mark. */
static char *read_text(const char *path, char *buffer, size_t size)
{
	/* A FIFO must not hold up the start. */
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	size_t length = file ? fread(buffer, 1, size, file) : 0;

	if (!file || ferror(file))
		err(1, "%s", SAFE(path));
	fclose(file);
	if (length == size)
		errx(1, "%s is larger than %d KiB, the most for settings", SAFE(path), MAX_FILE_KIB);
	if (memchr(buffer, '\0', length))
		errx(1, "%s has NUL bytes, as UTF-16 does: save it as UTF-8", SAFE(path));
	buffer[length] = '\0';
	return strncmp(buffer, BYTE_ORDER_MARK, 3) ? buffer : buffer + 3;
}

/* Frees @path. A home that is out of reach, as after setpriv, counts as an empty one. */
static bool load(char *path, struct settings *settings,
		 void (*parse)(char *, const char *, struct settings *))
{
	char buffer[MAX_FILE_KIB * 1024 + 1];
	bool found = !access(path, F_OK);

	if (found)
		parse(read_text(path, buffer, sizeof(buffer)), path, settings);
	free(path);
	return found;
}

void load_settings(struct settings *settings, bool as_umr)
{
	*settings = (struct settings){
		.on = { [PANEL_GRBM] = true, [PANEL_TA] = as_umr, [PANEL_VGT] = as_umr },
		.sort = COLUMN_BUSY,
	};
	if (as_umr || !load(own_path(), settings, parse_own))
		load(home_path(UMR_FILE), settings, parse_umr);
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

/* The old text is cut only once the new is written, so that a full disk loses nothing. */
int save_settings(const struct settings *settings, bool as_umr, char **path)
{
	FILE *file;
	bool is_new;
	int error;

	*path = as_umr ? home_path(UMR_FILE) : own_path();
	make_parents(*path);
	is_new = access(*path, F_OK) && errno == ENOENT;
	file = fopen(*path, is_new ? "we" : "r+e");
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
	if (!fflush(file) && !ftruncate(fileno(file), ftell(file)))
		return fclose(file) ? -1 : 0;
	error = errno;
	fclose(file);
	/* An empty file would switch umr's panels off. */
	if (is_new)
		unlink(*path);
	errno = error;
	return -1;
}
