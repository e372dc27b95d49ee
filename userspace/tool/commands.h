/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of commands, for the dispatcher, the option parser and completion. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include "tool.h"

/* NULL until one is chosen. */
extern const struct command *running_command;

/* Steps through the commands under @parent, or the top ones if that is NULL, by name. */
const struct command *next_command(const struct command *parent, const struct command *previous);
const struct command *find_command(const struct command *parent, const char *word);
const char *last_word(const struct command *command);

/* For NULL, the tool's own help. */
void print_help(FILE *file, const struct command *command);

#endif
