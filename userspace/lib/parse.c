// SPDX-License-Identifier: LGPL-2.1-or-later
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parse.h"

#define DIGITS		"0123456789"

/* A class's name may become an engine's, which is shown as it is. */
#define NAME_LETTERS	"abcdefghijklmnopqrstuvwxyz-_" DIGITS

struct memory {
	double vram, system;
};

/* What follows @prefix, or NULL. Most texts fail at the first letter, sooner than a call to libc. */
static const char *after(const char *text, const char *prefix)
{
	while (*prefix)
		if (*text++ != *prefix++)
			return NULL;
	return text;
}

struct class_use *use_of(struct classes *classes, const char *name)
{
	struct class_use *use = classes->uses;
	size_t length;

	for (; use < classes->uses + classes->count; use++)
		if (!strcmp(use->name, name))
			return use;
	length = strspn(name, NAME_LETTERS);
	if (classes->count == MAX_CLASSES || !length || length >= sizeof(use->name) || name[length])
		return NULL;
	classes->count++;
	*use = (struct class_use){};
	memcpy(use->name, name, length);
	return use;
}

/* Returns what follows the number, or NULL if there is none. */
static const char *parse_number(const char *text, uint64_t *value)
{
	while (*text == ' ' || *text == '\t')
		text++;
	if (*text < '0' || *text > '9')
		return NULL;
	for (*value = 0; *text >= '0' && *text <= '9'; text++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, *text - '0', value))
			return NULL;
	return text;
}

static void add_bytes(double *sum, const char *text)
{
	uint64_t value;
	const char *unit = parse_number(text, &value);

	if (!unit)
		return;
	if (isnan(*sum))
		*sum = 0;
	*sum += (double)value * (after(unit, " KiB") ? 1 << 10 : after(unit, " MiB") ? 1 << 20 : 1);
}

/* Left out are stolen memory, on-chip stores, and amdgpu's "cpu", which the GPU cannot reach. */
static void parse_memory(struct memory *memory, const char *region, const char *text)
{
	if (!region)
		return;
	if (after(region, "vram") || after(region, "local"))
		add_bytes(&memory->vram, text);
	else if (after(region, "gtt") || after(region, "system") || after(region, "memory"))
		add_bytes(&memory->system, text);
}

static void parse_time(struct classes *classes, const char *key, const char *text)
{
	const char *capacity = after(key, "engine-capacity-"), *ns = after(key, "engine-");
	const char *cycles = after(key, "cycles-"), *total = after(key, "total-cycles-");
	const char *class = capacity ?: ns ?: cycles ?: total;
	struct class_use *use;
	uint64_t value;

	/* v3d's "cpu" jobs do not run on the GPU. */
	if (!class || !strcmp(class, "cpu") || !parse_number(text, &value))
		return;
	use = use_of(classes, class);
	if (!use)
		return;
	*(capacity ? &use->capacity : ns ? &use->ns : cycles ? &use->cycles : &use->total_cycles) = value;
	/* panthor can be told to give cycles alone, which say nothing of time. */
	use->timed |= !capacity && !cycles;
}

static void drop_untimed(struct classes *classes)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < classes->count; i++)
		if (classes->uses[i].timed)
			classes->uses[kept++] = classes->uses[i];
	classes->count = kept;
}

/* As strsep(), and several times cheaper. */
static char *cut_at(char **rest, char separator)
{
	char *first = *rest, *found = strchr(first, separator);

	if (found)
		*found++ = '\0';
	*rest = found;
	return first;
}

void parse_fdinfo(struct fdinfo *info, char *text)
{
	struct memory resident = { NAN, NAN }, older = resident;

	info->inode = 0;
	info->has_client_id = false;
	info->visible_vram_bytes = NAN;
	info->classes.count = 0;
	while (text) {
		char *value = cut_at(&text, '\n');
		const char *key = cut_at(&value, ':'), *drm_key = after(key, "drm-");

		if (!value)
			continue;
		if (!drm_key) {
			if (!strcmp(key, "ino"))
				parse_number(value, &info->inode);
			else if (!strcmp(key, "amd-memory-visible-vram"))
				add_bytes(&info->visible_vram_bytes, value);
			continue;
		}
		if (after(drm_key, "client-id"))
			info->has_client_id = parse_number(value, &info->client_id);
		parse_memory(&resident, after(drm_key, "resident-"), value);
		parse_memory(&older, after(drm_key, "memory-"), value);
		parse_time(&info->classes, drm_key, value);
	}
	drop_untimed(&info->classes);
	/* Where amdgpu has both, its older keys repeat the resident ones. */
	info->vram_bytes = isnan(resident.vram) ? older.vram : resident.vram;
	info->system_bytes = isnan(resident.system) ? older.system : resident.system;
}

/* The line of cgroup v2 comes last, and a cgroup's name holds no newline. */
const char *parse_cgroup(const char *text)
{
	const char *newline = strrchr(text, '\n');

	return after(newline ? newline + 1 : text, "0::");
}

/*
 * Lines are like "1: 724Mhz *", with a star at the present clock. One that begins "S:" is deep
 * sleep and no level; Linux 7.3 then numbers the others from 1, but takes them from 0 as ever.
 */
int parse_clock_levels(const char *text, unsigned int mhz[MAX_CLOCK_LEVELS])
{
	int count = 0, starred = -1;

	while (*text && count < MAX_CLOCK_LEVELS) {
		size_t digits = strspn(text, DIGITS), length = strcspn(text, "\n");
		uint64_t value;

		if (digits && text[digits] == ':' && parse_number(text + digits + 1, &value) &&
		    value <= INT32_MAX) {
			if (memchr(text, '*', length))
				starred = count;
			mhz[count++] = value;
		}
		text += length + !!text[length];
	}
	/* A chip with only a lowest and a highest level shows its clock between them, as a third. */
	if (count == 3 && starred == 1)
		mhz[1] = mhz[0];
	return count;
}

static const char *next_line(const char *line, const char *end)
{
	const char *newline = memchr(line, '\n', end - line);

	return newline ? newline + 1 : end;
}

/* In "Bonaire XT [Radeon HD 7790]", people know the part in brackets. */
static const char *product_name(const char *name, const char *end, size_t *length)
{
	const char *bracket = memchr(name, '[', end - name);

	if (bracket) {
		name = bracket + 1;
		end = memchr(name, ']', end - name) ?: end;
	}
	while (end > name && (end[-1] == '\n' || end[-1] == '\r'))
		end--;
	*length = end - name;
	return *length ? name : NULL;
}

/* The file begins with comments. A vendor is "vvvv  name", and its devices "<tab>dddd  name". */
const char *parse_pci_name(const char *ids, size_t size, uint16_t vendor, uint16_t device,
			   size_t *length)
{
	const char *end = ids + size, *line;
	char key[8];
	int key_length = snprintf(key, sizeof(key), "\n%04x  ", vendor);

	line = memmem(ids, size, key, key_length);
	if (!line)
		return NULL;
	snprintf(key, sizeof(key), "\t%04x  ", device);
	for (line = next_line(line + 1, end); end - line > key_length && *line < '0';
	     line = next_line(line, end))
		if (!memcmp(line, key, key_length))
			return product_name(line + key_length, next_line(line, end), length);
	return NULL;
}
