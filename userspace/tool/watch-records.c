// SPDX-License-Identifier: GPL-2.0-only
/* The formats of "gpubusy watch" that programs read. CSV is made from the JSON record. */
#include <stdlib.h>
#include <string.h>

#include "watch.h"

static struct json_object *usage_json(struct gpubusy_gpu *gpu, const struct gpubusy_usage *usage,
				      bool among_processes)
{
	struct json_object *row = new_record();

	if (among_processes) {
		add_member(row, "pid", usage->pid ? json_number(usage->pid, 0) : NULL);
		add_member(row, "uid", usage->uid == (uid_t)-1 ? NULL : json_number(usage->uid, 0));
	}
	add_member(row, "name", json_text(usage->name));
	add_member(row, "cgroup", *usage->cgroup ? json_text(usage->cgroup) : NULL);
	add_member(row, "busy", json_number(usage->busy, 1));
	add_member(row, "engines", engines_json(gpu, usage->engine_busy, 1));
	add_member(row, "vram_bytes", json_number(usage->vram_bytes, 0));
	add_member(row, "system_bytes", json_number(usage->system_bytes, 0));
	return row;
}

static struct json_object *users_json(struct gpubusy_gpu *gpu, bool processes)
{
	struct json_object *rows = must(json_object_new_array());
	const struct gpubusy_usage *usage;

	for (unsigned int i = 0; (usage = (processes ? gpubusy_gpu_process : gpubusy_gpu_cgroup)(gpu, i)); i++)
		if (processes || is_in_use(usage))
			json_object_array_add(rows, usage_json(gpu, usage, processes));
	json_object_array_add(rows, usage_json(gpu, gpubusy_gpu_unattributed(gpu), processes));
	return rows;
}

static struct json_object *gpu_record(const struct watch *watch, struct gpubusy_gpu *gpu)
{
	const struct gpubusy_reading *reading = gpubusy_gpu_reading(gpu);
	struct json_object *record = new_record();

	add_member(record, "time", json_number(watch->time.tv_sec + watch->time.tv_nsec / 1e9, 3));
	add_member(record, "interval", json_number(reading->interval_ns / 1e9, 3));
	add_identity(record, gpu, reading->state);
	add_member(record, "busy", json_number(reading->busy, 1));
	for (int i = 0; watch->what & GPUBUSY_READ_SENSORS && i < USUAL_SENSORS; i++)
		add_member(record, gpubusy_sensor_name(i), sensor_json(i, gpubusy_gpu_sensor(gpu, i)));
	add_counters(record, gpu, reading->values);
	if (watch->what & GPUBUSY_READ_PROCESSES) {
		add_member(record, "processes", users_json(gpu, true));
		add_member(record, "cgroups", users_json(gpu, false));
	}
	return record;
}

void watch_json(const struct watch *watch)
{
	gpubusy_for_each_gpu(gpu, watch->context)
		put_record(stdout, gpu_record(watch, gpu));
}

/* The names of all engines at the start, as keys: each also gets a column of its own, to plot. */
static struct json_object *engine_columns(struct gpubusy *context)
{
	struct json_object *columns = new_record();

	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

		for (unsigned int i = 0; i < info->engine_count; i++)
			json_object_object_add(columns, info->counters[i].name, NULL);
	}
	return columns;
}

static void put_header(struct json_object *record, struct json_object *columns)
{
	struct json_object_iter member;
	const char *comma = "";

	json_object_object_foreachC(record, member) {
		printf("%s%s", comma, member.key);
		comma = ",";
	}
	json_object_object_foreachC(columns, member)
		printf(",engine_%s", member.key);
	putchar('\n');
}

static void put_cell(const char *comma, struct json_object *value)
{
	fputs(comma, stdout);
	if (json_object_is_type(value, json_type_string))
		put_csv_text(stdout, json_object_get_string(value));
	else if (json_object_is_type(value, json_type_object) ||
		 json_object_is_type(value, json_type_array))
		put_csv_text(stdout, json_line(value));
	else if (value)
		fputs(json_line(value), stdout);
}

static void put_row(struct json_object *record, struct json_object *columns)
{
	struct json_object *engines = json_object_object_get(record, "engines");
	struct json_object_iter member;
	const char *comma = "";

	json_object_object_foreachC(record, member) {
		put_cell(comma, member.val);
		comma = ",";
	}
	json_object_object_foreachC(columns, member)
		put_cell(",", json_object_object_get(engines, member.key));
	putchar('\n');
}

void watch_csv(const struct watch *watch)
{
	static struct json_object *columns;

	gpubusy_for_each_gpu(gpu, watch->context) {
		struct json_object *record = gpu_record(watch, gpu);

		if (!columns) {
			columns = engine_columns(watch->context);
			put_header(record, columns);
		}
		put_row(record, columns);
		json_object_put(record);
	}
}
