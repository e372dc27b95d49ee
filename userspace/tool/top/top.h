/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the live view, for "gpubusy top" and for the tools that it stands in for. */
#ifndef TOP_TOP_H
#define TOP_TOP_H

#include "session.h"

/**
 * struct top_options - beyond the session's
 * @as_umr: see &struct screen
 * @no_colour: even where the terminal has it
 * @log_path: for the tab-separated log; "-" puts it in place of the screen
 * @command: for the shell; top ends with it
 */
struct top_options {
	bool as_umr, no_colour;
	const char *log_path, *command;
};

/* Loads the settings, and starts and ends @session. Returns the exit status. */
int run_live(struct session *session, const struct top_options *options);

#endif
