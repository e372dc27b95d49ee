// SPDX-License-Identifier: GPL-2.0-only
/* The formats of "gpubusy watch" that people read: text, and waybar with that text as tooltip. */
#include <math.h>
#include <stdlib.h>

#include "watch.h"

#define ROW "  %9s  %s  %6s  %9s  %9s  %s"

static void print_usage(FILE *file, struct gpubusy_gpu *gpu, const struct gpubusy_usage *usage,
			const char *first, const char *name)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	char fitted[128];

	fprintf(file, ROW, first, fit_text(fitted, sizeof(fitted), name, 15), PERCENT(usage->busy),
		BYTES(usage->vram_bytes), BYTES(usage->system_bytes), SAFE(usage->cgroup));
	for (unsigned int i = 0; i < info->engine_count; i++)
		if (usage->engine_busy[i] >= 0.05)
			fprintf(file, "%s%s %s", *usage->cgroup ? "  " : " ", info->counters[i].name,
				PERCENT(usage->engine_busy[i]));
	fputc('\n', file);
}

static void print_users(FILE *file, struct gpubusy_gpu *gpu)
{
	const struct gpubusy_usage *rest = gpubusy_gpu_unattributed(gpu), *usage;
	unsigned int processes = gpubusy_gpu_reading(gpu)->process_count, cgroups = 0;
	char pid[16];

	if (!processes && !(rest->busy >= 0.05))
		return;
	fprintf(file, ROW "\n", "PID", "NAME           ", "BUSY", "VRAM", "SYSTEM", "CGROUP, ENGINES");
	for (unsigned int i = 0; (usage = gpubusy_gpu_process(gpu, i)); i++)
		print_usage(file, gpu, usage, format_decimal(pid, sizeof(pid), usage->pid, 0), usage->name);
	print_usage(file, gpu, rest, "-", rest->name);

	/* With a cgroup for each process, they would say the same again. */
	for (unsigned int i = 0; (usage = gpubusy_gpu_cgroup(gpu, i)); i++)
		cgroups += is_in_use(usage);
	for (unsigned int i = 0; cgroups != processes && (usage = gpubusy_gpu_cgroup(gpu, i)); i++)
		if (is_in_use(usage))
			print_usage(file, gpu, usage, "-", "whole cgroup");
}

static void print_gpu(FILE *file, const struct watch *watch, struct gpubusy_gpu *gpu)
{
	const struct gpubusy_reading *reading = gpubusy_gpu_reading(gpu);
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	double sensors[USUAL_SENSORS];

	fprintf(file, "%s  %s  %s  %s (%s, %s)\n", info->label, PERCENT(reading->busy),
		gpubusy_state_name(reading->state), SAFE(gpubusy_gpu_name(gpu)), info->address,
		info->source);
	if (!isnan(reading->busy))
		print_counters(file, gpu, reading->values);
	for (int i = 0; i < USUAL_SENSORS; i++)
		sensors[i] = gpubusy_gpu_sensor(gpu, i);
	print_sensors(file, sensors);
	if (watch->what & GPUBUSY_READ_PROCESSES)
		print_users(file, gpu);
}

void watch_text(const struct watch *watch)
{
	struct tm local;
	char clock[16];

	strftime(clock, sizeof(clock), "%T  ", localtime_r(&watch->time.tv_sec, &local));
	gpubusy_for_each_gpu(gpu, watch->context) {
		fputs(clock, stdout);
		print_gpu(stdout, watch, gpu);
	}
}

/* Text that is gathered in memory. */
struct gathered {
	FILE *file;
	char *text;
	size_t size;
};

static void begin_text(struct gathered *gathered)
{
	gathered->file = must(open_memstream(&gathered->text, &gathered->size));
}

static void end_text(struct gathered *gathered)
{
	if (fclose(gathered->file))
		must(NULL);
}

/* waybar reads a tooltip as Pango markup. */
static struct json_object *tooltip(const struct watch *watch)
{
	struct gathered plain, markup;
	struct json_object *object;

	begin_text(&plain);
	gpubusy_for_each_gpu(gpu, watch->context)
		print_gpu(plain.file, watch, gpu);
	end_text(&plain);

	begin_text(&markup);
	fputs("<tt>", markup.file);
	/* All but the last newline. */
	for (const char *c = plain.text; *c && c[1]; c++) {
		if (*c == '&' || *c == '<' || *c == '>')
			fputs(*c == '&' ? "&amp;" : *c == '<' ? "&lt;" : "&gt;", markup.file);
		else
			fputc(*c, markup.file);
	}
	fputs("</tt>", markup.file);
	end_text(&markup);
	object = must(json_object_new_string(markup.text));
	free(plain.text);
	free(markup.text);
	return object;
}

/* A bar has one place for the module, so all GPUs share a line and the busiest speaks for them. */
void watch_waybar(const struct watch *watch)
{
	enum gpubusy_state state = GPUBUSY_UNSUPPORTED;
	struct json_object *record = new_record();
	char text[16] = "n/a";
	double busy = NAN;

	gpubusy_for_each_gpu(gpu, watch->context) {
		const struct gpubusy_reading *reading = gpubusy_gpu_reading(gpu);

		busy = fmax(busy, reading->busy);
		if (reading->state < state)
			state = reading->state;
	}
	if (!isnan(busy))
		snprintf(text, sizeof(text), "%ld%%", lround(busy));
	add_member(record, "text", json_text(text));
	add_member(record, "alt", json_text(gpubusy_state_name(state)));
	add_member(record, "class", json_text(gpubusy_state_name(state)));
	if (!isnan(busy))
		add_member(record, "percentage", json_number(busy, 0));
	add_member(record, "tooltip", tooltip(watch));
	put_record(stdout, record);
}
