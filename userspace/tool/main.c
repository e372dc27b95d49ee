// SPDX-License-Identifier: GPL-2.0-only
/* Finds the command and runs it. */
#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"

/* The linker marks the ends of the section that COMMAND() fills. */
#define SECTION_EDGE(symbol) extern const struct command *(symbol)[]
SECTION_EDGE(__start_commands);
SECTION_EDGE(__stop_commands);

const struct command *running_command;

const char *last_word(const struct command *command)
{
	const char *space = strrchr(command->name, ' ');

	return space ? space + 1 : command->name;
}

static bool is_under(const struct command *command, const struct command *parent)
{
	size_t prefix = last_word(command) - command->name;

	if (!parent)
		return !prefix;
	return prefix == strlen(parent->name) + 1 &&
	       !strncmp(command->name, parent->name, prefix - 1);
}

const struct command *next_command(const struct command *parent, const struct command *previous)
{
	const struct command *next = NULL;

	for (const struct command **each = __start_commands; each < __stop_commands; each++)
		if (is_under(*each, parent) &&
		    (!previous || strcmp((*each)->name, previous->name) > 0) &&
		    (!next || strcmp((*each)->name, next->name) < 0))
			next = *each;
	return next;
}

const struct command *find_command(const struct command *parent, const char *word)
{
	for (const struct command **each = __start_commands; each < __stop_commands; each++)
		if (is_under(*each, parent) && !strcmp(last_word(*each), word))
			return *each;
	return NULL;
}

static int run(const struct command *command, int argc, char **argv)
{
	running_command = command;
	optind = 0;
	return command->run(argc, argv);
}

int run_subcommand(int argc, char **argv)
{
	const struct command *command;

	if (argc < 1) {
		print_help(stderr, running_command);
		return EXIT_USAGE;
	}
	command = find_command(running_command, argv[0]);
	if (!command)
		usage_error("unknown command '%s'", SAFE(argv[0]));
	return run(command, argc, argv);
}

static int run_help(int argc, char **argv)
{
	const struct command *command = NULL;

	for (int i = 1; i < argc && argv[i][0] != '-'; i++) {
		command = find_command(command, argv[i]);
		if (!command)
			usage_error("unknown command '%s'", SAFE(argv[i]));
	}
	print_help(stdout, command);
	return 0;
}

COMMAND(help, .name = "help", .operands = "[COMMAND]", .hidden = true, .run = run_help);

static int dispatch(int argc, char **argv)
{
	const struct command *top = find_command(NULL, "top");
	const char *word = argc > 1 ? argv[1] : "";

	for (const struct command **each = __start_commands; each < __stop_commands; each++)
		if ((*each)->by_link && !strcmp(last_word(*each), program_invocation_short_name))
			return run(*each, argc, argv);
	if (!strcmp(word, "-h") || !strcmp(word, "--help"))
		return run_help(0, NULL);
	if (!strcmp(word, "-V") || !strcmp(word, "--version")) {
		puts("gpubusy " GPUBUSY_VERSION);
		return 0;
	}
	if (top && (word[0] == '-' || (argc == 1 && isatty(STDOUT_FILENO))))
		return run(top, argc, argv);
	return run_subcommand(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status;

	/* Numbers keep their decimal point in every locale. */
	setlocale(LC_CTYPE, "");
	status = dispatch(argc, argv);
	if (fflush(stdout))
		err(status ?: 1, "standard output");
	if (ferror(stdout))
		errx(status ?: 1, "standard output: write error");
	return status;
}
