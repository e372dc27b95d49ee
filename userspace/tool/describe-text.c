// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "describe.h"

char *format_percent(char buffer[static 16], double percent)
{
	if (isnan(percent))
		stpcpy(buffer, "-");
	else
		stpcpy(strchr(format_decimal(buffer, 15, percent, 1), '\0'), "%");
	return buffer;
}

char *counter_key(char key[static 64], const struct gpubusy_counter *counter)
{
	static const char *const suffixes[] = {
		[GPUBUSY_WAIT] = "_wait_percent",
		[GPUBUSY_SEMAPHORE] = "_semaphore_percent",
		[GPUBUSY_FREQUENCY] = "_mhz",
		[GPUBUSY_RESIDENCY] = "_percent",
		[GPUBUSY_EVENTS] = "_per_second",
	};
	const char *suffix = counter->kind < ARRAY_SIZE(suffixes) ? suffixes[counter->kind] : NULL;

	stpcpy(stpcpy(key, counter->name), suffix ?: "");
	return key;
}

/* One titled line, which is left out if it has no items. */
struct line {
	FILE *file;
	const char *title;
	bool begun;
};

static void put_item(struct line *line, const char *name, const char *value)
{
	if (!line->begun)
		fprintf(line->file, "  %-9s", line->title);
	line->begun = true;
	fputs_unlocked("  ", line->file);
	fputs_unlocked(name, line->file);
	fputc_unlocked(' ', line->file);
	fputs_unlocked(value, line->file);
}

static void end_line(struct line *line, const char *next_title)
{
	if (line->begun)
		fputc('\n', line->file);
	*line = (struct line){ line->file, next_title, false };
}

void print_counters(FILE *file, struct gpubusy_gpu *gpu, const double *values)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	const struct gpubusy_counter *counters = info->counters;
	struct line line = { file, "engines", false };
	char key[64], number[32];

	for (unsigned int i = 0; i < info->engine_count; i++)
		put_item(&line, counters[i].name, PERCENT(values[i]));
	end_line(&line, "units");
	for (unsigned int i = info->engine_count; i < info->counter_count; i++)
		if (counters[i].kind == GPUBUSY_UNIT && values[i] >= 0.05)
			put_item(&line, counters[i].name, PERCENT(values[i]));
	end_line(&line, "counters");
	for (unsigned int i = info->engine_count; i < info->counter_count; i++) {
		bool is_wait = counters[i].kind == GPUBUSY_WAIT || counters[i].kind == GPUBUSY_SEMAPHORE;

		if (counters[i].kind != GPUBUSY_UNIT && values[i] >= (is_wait ? 0.05 : 0))
			put_item(&line, counter_key(key, &counters[i]),
				 format_decimal(number, sizeof(number), values[i], 1));
	}
	end_line(&line, NULL);
}

static char *format_sensor(char text[static 32], double value, const char *unit, int decimals)
{
	if (!unit)
		return format_bytes(text, value);
	stpcpy(strchr(format_decimal(text, 24, value, decimals), '\0'), unit);
	return text;
}

void print_sensors(FILE *file, const double *sensors)
{
	static const struct {
		const char *name, *unit;	/* no unit for bytes */
		int decimals, sensor, limit;
	} shown[] = {
		{ "VRAM", NULL, 0, GPUBUSY_VRAM_USED, GPUBUSY_VRAM_TOTAL },
		{ "visible", NULL, 0, GPUBUSY_VISIBLE_VRAM_USED, GPUBUSY_VISIBLE_VRAM_TOTAL },
		{ "GTT", NULL, 0, GPUBUSY_GTT_USED, GPUBUSY_GTT_TOTAL },
		{ "clock", " MHz", 0, GPUBUSY_CORE_CLOCK, GPUBUSY_CORE_CLOCK_MAX },
		{ "memory clock", " MHz", 0, GPUBUSY_MEMORY_CLOCK, GPUBUSY_MEMORY_CLOCK_MAX },
		{ "power", " W", 1, GPUBUSY_POWER, GPUBUSY_POWER_LIMIT },
		{ "temperature", " C", 0, GPUBUSY_TEMPERATURE, -1 },
		{ "fan", " RPM", 0, GPUBUSY_FAN, -1 },
		{ "voltage", " mV", 0, GPUBUSY_VOLTAGE, -1 },
	};
	struct line line = { file, "memory", false };
	char text[32];

	for (size_t i = 0; i < ARRAY_SIZE(shown); i++) {
		double value = sensors[shown[i].sensor];
		double limit = shown[i].limit < 0 ? NAN : sensors[shown[i].limit];

		if (shown[i].sensor == GPUBUSY_CORE_CLOCK)
			end_line(&line, "sensors");
		if (isnan(value))
			continue;
		put_item(&line, shown[i].name, format_sensor(text, value, shown[i].unit, shown[i].decimals));
		if (limit > 0) {
			fputs_unlocked(" of ", file);
			fputs_unlocked(format_sensor(text, limit, shown[i].unit, shown[i].decimals), file);
		}
	}
	end_line(&line, NULL);
}

void warn_of_missing(struct gpubusy *context, bool processes)
{
	bool told_of_processes = !processes;

	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
		const char *missing = gpubusy_gpu_missing(gpu, GPUBUSY_FEATURE_LOAD);

		if (missing)
			warnx("%s: %s", info->label, missing);
		if (told_of_processes || !info->engine_count)
			continue;
		missing = gpubusy_gpu_missing(gpu, GPUBUSY_FEATURE_PROCESSES);
		if (missing)
			warnx("%s", missing);
		told_of_processes = missing;
	}
}
