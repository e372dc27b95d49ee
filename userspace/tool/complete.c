// SPDX-License-Identifier: GPL-2.0-only
/*
 * gpubusy complete WORD...: for the shells' completion scripts. The words are those after
 * "gpubusy", the last being the one to complete. Prints a line for each candidate, with a tab and
 * its description; or ":file"; or ":command N" if word N, counted from 0, begins another command.
 */
#include <string.h>

#include "commands.h"

static void offer(const char *typed, const char *candidate, const char *description)
{
	if (!strncmp(candidate, typed, strlen(typed)))
		printf("%s\t%s\n", candidate, SAFE(description ?: ""));
}

static void offer_devices(const char *typed)
{
	struct gpubusy *context = gpubusy_open();

	if (!context)
		return;
	gpubusy_for_each_gpu(gpu, context) {
		const struct gpubusy_info *info = gpubusy_gpu_info(gpu);

		offer(typed, info->label, gpubusy_gpu_name(gpu));
		if (*typed && info->card >= 0)
			offer(typed, info->address, gpubusy_gpu_name(gpu));
	}
	gpubusy_close(context);
}

static void offer_values(const char *typed, const char *argument)
{
	char choices[256], *rest = choices;

	snprintf(choices, sizeof(choices), "%s", argument);
	if (strstr(argument, "FILE") || *typed == '/')
		puts(":file");
	else if (!strcmp(argument, "DEVICE"))
		offer_devices(typed);
	else if (strchr(argument, '|'))
		for (const char *choice; (choice = strsep(&rest, "|"));)
			offer(typed, choice, NULL);
}

static void offer_options(const char *typed, const struct command *command)
{
	char word[64];

	for (const struct command_option *each = command ? command->options : NULL; each && each->key;
	     each++) {
		if (each->name)
			snprintf(word, sizeof(word), "--%s", each->name);
		else
			snprintf(word, sizeof(word), "-%c", each->key);
		offer(typed, word, each->help);
	}
	offer(typed, "--help", "show the help");
	if (!command)
		offer(typed, "--version", "show the version");
}

/* What the next word must be, if @word is an option that takes one. */
static const char *argument_of(const struct command *command, const char *word)
{
	for (const struct command_option *each = command ? command->options : NULL; each && each->key;
	     each++)
		if (word[1] == '-' ? each->name && !strcmp(word + 2, each->name) :
		    word[1] == each->key && !word[2])
			return each->argument;
	return NULL;
}

static bool runs_a_command(const struct command *command)
{
	return command && command->operands && strstr(command->operands, "COMMAND") &&
	       !next_command(command, NULL);
}

static int run_complete(int argc, char **argv)
{
	const char *typed = argc > 1 ? argv[argc - 1] : "", *argument = NULL;
	const struct command *command = NULL;
	int i;

	for (i = 1; i < argc - 1; i++) {
		if (argument)
			argument = NULL;
		else if (argv[i][0] == '-' && strcmp(argv[i], "--") != 0)
			argument = argument_of(command, argv[i]);
		else if (find_command(command, argv[i]))
			command = strcmp(argv[i], "help") ? find_command(command, argv[i]) : NULL;
		else
			break;
	}
	if (argument)
		offer_values(typed, argument);
	else if (i == argc - 1 && *typed == '-')
		offer_options(typed, command);
	else if (runs_a_command(command))
		printf(":command %d\n", i - 1 + (i < argc - 1 && !strcmp(argv[i], "--")));
	else if (i >= argc - 1)
		for (const struct command *each = NULL; (each = next_command(command, each));)
			if (!each->hidden)
				offer(typed, last_word(each), each->summary);
	return 0;
}

COMMAND(complete, .name = "complete", .operands = "WORD...", .hidden = true, .run = run_complete);
