/* SPDX-License-Identifier: GPL-2.0-only */
/* What each panel holds, under umr's names, for the screens and the CSV log. */
#ifndef TOP_PANELS_H
#define TOP_PANELS_H

#include "session.h"

enum measure { PERCENT, WHOLE_PERCENT, MEGAHERTZ, MILLIVOLTS, CELSIUS, WATTS, SIZE, COUNT };

/* A value that cannot be read is NAN. */
struct item {
	char label[40];
	enum measure measure;
	double value;
};

/* @missing, unless NULL, says why there is nothing to show. */
struct panel {
	const char *title, *missing;
	unsigned int count;
	struct item items[GPUBUSY_MAX_COUNTERS];
};

void fill_panel(struct panel *panel, const struct session *session, const struct view *view,
		enum toggle which);

/* The value and its unit, or "-". @precise adds a decimal to a percentage. Returns @buffer. */
char *format_measure(char buffer[static 16], enum measure measure, double value, bool precise);
#define MEASURE(measure, value, precise) format_measure((char [16]) { "" }, measure, value, precise)

#endif
