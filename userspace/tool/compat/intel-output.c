// SPDX-License-Identifier: GPL-2.0-only
/* intel_gpu_top's text, CSV and JSON. */
#include <json.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "intel.h"

#define ROWS_PER_HEADER	18
#define JSON_DECIMALS	6
#define JSON_STYLE	(JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_PRETTY_TAB | \
			 JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)

enum line { GROUP_HEADINGS, FIELD_HEADINGS, VALUES };

static bool is_known(const struct group *group)
{
	for (unsigned int i = 0; i < group->count; i++)
		if (!isnan(group->fields[i].value))
			return true;
	return false;
}

/* Readers count on whole groups, such as three columns to an engine, and on no change later. */
static void choose_columns(struct record *columns, const struct record *record)
{
	for (unsigned int i = 0; i < record->count; i++)
		if (is_known(&record->groups[i]))
			columns->groups[columns->count++] = record->groups[i];
}

/* A GPU that returns, or changes its source, may have other groups. */
static void fill_group(struct group *group, const struct record *record)
{
	for (unsigned int i = 0; i < group->count; i++)
		group->fields[i].value = NAN;
	for (unsigned int i = 0; i < record->count; i++)
		if (!strcmp(record->groups[i].key, group->key))
			*group = record->groups[i];
}

static void put_text_group(FILE *file, const struct group *group, enum line line)
{
	int width = 0;

	for (unsigned int i = 0; i < group->count; i++) {
		const struct field *field = &group->fields[i];

		width += field->width + 1;
		if (line == FIELD_HEADINGS)
			fprintf(file, "%*s ", field->width, field->heading);
		else if (line == VALUES && isnan(field->value))
			fprintf(file, "%*s ", field->width, "-");
		else if (line == VALUES)
			fprintf(file, "%*.*f ", field->width, field->decimals, field->value);
	}
	if (line == GROUP_HEADINGS)
		fprintf(file, "%*s ", width - 1, group->heading);
}

static void put_csv_group(FILE *file, const struct group *group, enum line line, bool first)
{
	for (unsigned int i = 0; i < group->count; i++) {
		if (i || !first)
			fputc(',', file);
		if (line != VALUES)
			fprintf(file, "%s %s", group->heading, group->fields[i].heading);
		else if (!isnan(group->fields[i].value))
			fprintf(file, "%f", group->fields[i].value);
	}
}

static void put_line(const struct output *output, enum line line)
{
	for (unsigned int i = 0; i < output->columns.count; i++) {
		if (output->format == FORMAT_CSV)
			put_csv_group(output->file, &output->columns.groups[i], line, !i);
		else
			put_text_group(output->file, &output->columns.groups[i], line);
	}
	fputc('\n', output->file);
}

static void write_row(struct output *output, const struct record *record)
{
	bool is_text = output->format == FORMAT_TEXT;
	bool repeats = is_text && (!output->is_recent || isatty(fileno(output->file)));

	if (!output->records)
		choose_columns(&output->columns, record);
	for (unsigned int i = 0; i < output->columns.count; i++)
		fill_group(&output->columns.groups[i], record);
	if (!output->records || (repeats && output->records % ROWS_PER_HEADER == 0)) {
		if (is_text)
			put_line(output, GROUP_HEADINGS);
		put_line(output, FIELD_HEADINGS);
	}
	put_line(output, VALUES);
}

static struct json_object *add_object(struct json_object *parent, const char *key)
{
	struct json_object *object = must(json_object_new_object());

	json_object_object_add(parent, key, object);
	return object;
}

static void add_string(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, must(json_object_new_string(text)));
}

/* A client's figures are all strings. */
static void add_quoted(struct json_object *object, const char *key, double value, int decimals)
{
	char text[64];

	snprintf(text, sizeof(text), "%.*f", decimals, value);
	add_string(object, key, text);
}

static void add_group(struct json_object *parent, const struct group *group)
{
	struct json_object *object = add_object(parent, group->key);

	for (unsigned int i = 0; i < group->count; i++)
		if (!isnan(group->fields[i].value))
			json_object_object_add(object, group->fields[i].key,
					       json_number(group->fields[i].value, JSON_DECIMALS));
	add_string(object, "unit", group->unit);
}

static void add_classes(struct json_object *client, const struct view *view,
			const struct gpubusy_usage *usage)
{
	struct json_object *classes = add_object(client, "engine-classes");

	for (int class = 0; class < CLASS_COUNT; class++) {
		struct json_object *object;
		double busy = NAN;

		for (unsigned int i = 0; i < view->info->engine_count; i++)
			if (engine_class(view, i) == class && !isnan(usage->engine_busy[i]))
				busy = fmax(busy, 0) + usage->engine_busy[i];
		if (isnan(busy))
			continue;
		object = add_object(classes, class_name(class));
		add_quoted(object, "busy", busy, JSON_DECIMALS);
		add_string(object, "unit", "%");
	}
}

static void add_memory(struct json_object *client, const struct gpubusy_usage *usage)
{
	struct json_object *memory = add_object(client, "memory");

	add_quoted(add_object(memory, "system"), "resident", usage->system_bytes, 0);
	if (usage->vram_bytes > 0)
		add_quoted(add_object(memory, "local"), "resident", usage->vram_bytes, 0);
}

static void add_client(struct json_object *clients, const struct output *output,
		       const struct view *view, const struct gpubusy_usage *usage)
{
	struct json_object *client;
	char id[16], name[64];

	sprintf(id, "%u", -(unsigned int)usage->pid);
	client = add_object(clients, id);
	/* Some readers take nothing but ASCII. */
	snprintf(name, sizeof(name), "%s", usage->name);
	for (char *c = name; *c; c++)
		if (*c < ' ' || *c > '~')
			*c = '*';
	add_string(client, "name", name);
	add_quoted(client, "pid", usage->pid, 0);
	if (output->is_recent && !isnan(usage->system_bytes))
		add_memory(client, usage);
	if (!isnan(usage->busy))
		add_classes(client, view, usage);
}

/* A comma comes only with the next record: some readers put brackets around what they have got. */
static void write_json(const struct output *output, const struct record *record,
		       const struct view *view)
{
	struct json_object *root = must(json_object_new_object()), *engines = NULL, *clients;
	struct json_object *period = add_object(root, "period");
	const struct gpubusy_usage *usage;

	json_object_object_add(period, "duration",
			       json_number((double)view->reading->interval_ns / NS_PER_MS,
					   JSON_DECIMALS));
	add_string(period, "unit", "ms");
	for (unsigned int i = 0; i < record->count; i++) {
		const struct group *group = &record->groups[i];

		if (group->is_engine && !engines)
			engines = add_object(root, "engines");
		if (is_known(group))
			add_group(group->is_engine ? engines : root, group);
	}
	clients = add_object(root, "clients");
	for (unsigned int i = 0; (usage = gpubusy_gpu_process(view->gpu, i)); i++)
		add_client(clients, output, view, usage);
	fprintf(output->file, "%s\n%s", output->records ? "," : "",
		json_object_to_json_string_ext(root, JSON_STYLE));
	json_object_put(root);
}

void begin_output(struct output *output)
{
	if (output->format == FORMAT_JSON && output->is_recent)
		fputs("[\n", output->file);
}

void write_record(struct output *output, const struct view *view)
{
	struct record record;

	fill_record(&record, view, output->by_class);
	if (output->format == FORMAT_JSON)
		write_json(output, &record, view);
	else
		write_row(output, &record);
	output->records++;
	flush_or_exit(output->file);
}

void end_output(struct output *output)
{
	if (output->format == FORMAT_JSON)
		fputs(output->is_recent ? "]\n" : "\n", output->file);
	flush_or_exit(output->file);
}
