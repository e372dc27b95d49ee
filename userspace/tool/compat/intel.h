/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the stand-in for intel_gpu_top. */
#ifndef COMPAT_INTEL_H
#define COMPAT_INTEL_H

#include "compat.h"

/* intel-devices.c: -d and -L */

/* @filter may be NULL. Returns whether an Intel GPU matches. */
bool select_by_filter(struct gpubusy *context, const char *filter);
void list_devices(struct gpubusy *context);

/* intel-record.c: one report, as intel_gpu_top groups and names its figures */

#define CLASS_COUNT	5
#define MAX_FIELDS	3
#define MAX_GROUPS	(4 + GPUBUSY_MAX_ENGINES)

/* A @key is for JSON, and a @heading for text and CSV. @width counts the decimal point. */
struct field {
	const char *key, *heading;
	int width, decimals;
	double value;
};

struct group {
	char key[32], heading[16];
	const char *unit;
	bool is_engine;
	unsigned int count;
	struct field fields[MAX_FIELDS];
};

struct record {
	unsigned int count;
	struct group groups[MAX_GROUPS];
};

/* Has every field that any GPU might; the value of one that is not known is NAN. */
void fill_record(struct record *record, const struct view *view, bool by_class);

/* The class of an engine, or -1. */
int engine_class(const struct view *view, int engine);
const char *class_name(int class);

/* intel-output.c */

enum format { FORMAT_SCREEN, FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON };

/**
 * struct output - where the records go
 * @file: open
 * @format: not the screen
 * @is_recent: as from 1.28, and not as up to 1.27
 * @by_class: engines are averaged by class
 * @records: written so far
 * @columns: the groups that text and CSV have, with their last figures
 */
struct output {
	FILE *file;
	enum format format;
	bool is_recent, by_class;
	unsigned long records;
	struct record columns;
};

void begin_output(struct output *output);
void write_record(struct output *output, const struct view *view);
void end_output(struct output *output);

#endif
