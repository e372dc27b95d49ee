// SPDX-License-Identifier: GPL-2.0-only
#include "describe.h"

struct json_object *new_record(void)
{
	return must(json_object_new_object());
}

void add_member(struct json_object *record, const char *key, struct json_object *value)
{
	if (json_object_object_add_ex(record, key, value,
				      JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT))
		must(NULL);
}

void add_identity(struct json_object *record, struct gpubusy_gpu *gpu, enum gpubusy_state state)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

	add_member(record, "card", json_text(info->label));
	add_member(record, "address", json_text(info->address));
	add_member(record, "name", json_text(gpubusy_gpu_name(gpu)));
	add_member(record, "driver", json_text(info->driver));
	add_member(record, "source", json_text(info->source));
	add_member(record, "state", json_text(gpubusy_state_name(state)));
}

struct json_object *engines_json(struct gpubusy_gpu *gpu, const double *values, int decimals)
{
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	struct json_object *engines = new_record();

	for (unsigned int i = 0; i < info->engine_count; i++)
		add_member(engines, info->counters[i].name, json_number(values[i], decimals));
	return engines;
}

void add_counters(struct json_object *record, struct gpubusy_gpu *gpu, const double *values)
{
	struct json_object *units = new_record(), *others = new_record();
	const struct gpubusy_info *info = gpubusy_gpu_info(gpu);
	char key[64];

	for (unsigned int i = info->engine_count; i < info->counter_count; i++) {
		const struct gpubusy_counter *counter = &info->counters[i];

		if (!(counter->flags & GPUBUSY_COUNTER_TOTAL))
			continue;
		if (counter->kind == GPUBUSY_UNIT)
			add_member(units, counter->name, json_number(values[i], 1));
		else
			json_object_object_add(others, counter_key(key, counter),
					       json_number(values[i], 1));
	}
	add_member(record, "engines", engines_json(gpu, values, 1));
	add_member(record, "units", units);
	add_member(record, "counters", others);
}

struct json_object *sensor_json(enum gpubusy_sensor sensor, double value)
{
	return json_number(value, sensor >= GPUBUSY_POWER && sensor <= GPUBUSY_TEMPERATURE);
}

const char *json_line(struct json_object *record)
{
	return must((char *)json_object_to_json_string_ext(record, JSON_C_TO_STRING_NOSLASHESCAPE));
}

void put_record(FILE *file, struct json_object *record)
{
	fputs(json_line(record), file);
	fputc('\n', file);
	json_object_put(record);
}
