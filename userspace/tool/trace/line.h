/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds output faster than printf() can. Each function returns the new end of the text. */
#ifndef TRACE_LINE_H
#define TRACE_LINE_H

#include <string.h>

#include "format.h"

/* Returns room for any one line of standard output; output_commit() takes the end of it. */
char *output_begin(void);
void output_commit(const char *end);
void output_flush(void);

/* A part of many lines, made when it is first needed. */
struct phrase {
	char *text;
	size_t length;
};

/* Takes the text. */
struct phrase make_phrase(char *text);
void free_phrases(struct phrase *phrases, size_t count);

static inline char *add_phrase(char *at, const struct phrase *phrase)
{
	return mempcpy(at, phrase->text, phrase->length);
}

#define add_literal(at, text) ((char *)mempcpy(at, text, sizeof(text) - 1))

char *add_number(char *at, uint64_t value);
char *add_hex(char *at, uint32_t value);
/* VALUE over ten to the DECIMALS, with spaces before it up to WIDTH. */
char *add_fixed(char *at, uint64_t value, int decimals, int width);
/* The names of a job's flags, with commas between them. */
#define JOB_FLAGS_SIZE 128
char *add_job_flags(char *at, uint32_t flags);

/* A time to the microsecond, as perf shows it; and a duration such as "1.25 ms". */
char *format_seconds(char buffer[static 32], uint64_t time);
char *format_duration(char buffer[static 32], double ns);
#define SECONDS(time)	format_seconds((char [32]) { "" }, time)
#define DURATION(ns)	format_duration((char [32]) { "" }, ns)

#endif
