/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of every command that reads a recording. */
#ifndef TRACE_INPUT_H
#define TRACE_INPUT_H

#include "recording.h"
#include "tool.h"

#define OPTION_TIME	LONG_ONLY
#define OPTION_OWN	(LONG_ONLY + 1)		/* and up, for each command */

/* A whole table, given the command's own options with a comma after each. */
#define WITH_INPUT_OPTIONS(...) { __VA_ARGS__ \
	{ 'i', "input", "FILE", "the recording (default: gpubusy.data, unless input is a pipe)" }, \
	DEVICE_OPTION, \
	{ 'e', "engine", "NAME", "only jobs on these engines, such as gfx or card0/gfx" }, \
	{ OPTION_TIME, "time", "START,STOP", "seconds as shown, +SECONDS into it, or PERCENT%" }, \
	{ 'f', "force", NULL, "read a corrupt recording up to the damage" }, \
	{ 'v', "verbose", NULL, "say more" }, \
	{ 'D', "dump-raw-trace", NULL, "print the records as they are stored, and nothing else" }, \
	{} }

extern bool verbose;

/* As next_option(), but deals with those above itself. */
int next_input_option(int argc, char **argv);
/* For a command that has no others. */
void take_input_options(int argc, char **argv);

/* Does the dump and exits, if that was asked for. */
struct recording *open_input(int argc, char **argv);
bool wants_dump(void);

/* Exits with the reason if no chosen GPU has had its jobs followed. */
void require_jobs(const struct recording *recording);

void dump_recording(const char *path, bool force);

#endif
