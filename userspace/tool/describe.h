/* SPDX-License-Identifier: GPL-2.0-only */
/* A GPU and its figures, as list, watch and stat show them. */
#ifndef DESCRIBE_H
#define DESCRIBE_H

#include <json.h>

#include "tool.h"

/* The sensors that GPUBUSY_READ_SENSORS gives. */
#define USUAL_SENSORS (GPUBUSY_VOLTAGE + 1)

/* describe-json.c. A key must outlive its object. */
struct json_object *new_record(void);
void add_member(struct json_object *record, const char *key, struct json_object *value);
void add_identity(struct json_object *record, struct gpubusy_gpu *gpu, enum gpubusy_state state);

/* Adds "engines", "units" and "counters", from values that are indexed as the counters are. */
void add_counters(struct json_object *record, struct gpubusy_gpu *gpu, const double *values);
struct json_object *engines_json(struct gpubusy_gpu *gpu, const double *values, int decimals);
struct json_object *sensor_json(enum gpubusy_sensor sensor, double value);

const char *json_line(struct json_object *record);

/* Prints it as one line, and frees it. */
void put_record(FILE *file, struct json_object *record);

/* describe-text.c */

/* Such as "30.4%", or "-" for NAN. Returns @buffer. */
char *format_percent(char buffer[static 16], double percent);
#define PERCENT(percent) format_percent((char [16]) { "" }, percent)

/* Such as "actual_mhz" or "rcs0_wait_percent", for a counter that is no engine and no unit. */
char *counter_key(char key[static 64], const struct gpubusy_counter *counter);

/* An indented line for each of engines, busy units and other counters. */
void print_counters(FILE *file, struct gpubusy_gpu *gpu, const double *values);

/* An indented line of the known ones among USUAL_SENSORS. */
void print_sensors(FILE *file, const double *sensors);

/* Says on standard error what these figures lack, and how to grant it. */
void warn_of_missing(struct gpubusy *context, bool processes);

#endif
