// SPDX-License-Identifier: GPL-2.0-only
/* Parses command lines, and prints help from the same tables. */
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

#define MAX_OPTIONS	48
#define HELP_COLUMN	26

static const struct command_option help_option = { 'h', "help", NULL, "show this help" };

static void print_option(FILE *file, const struct command_option *option)
{
	int width;

	if (option->key < LONG_ONLY)
		width = fprintf(file, "  -%c%s", option->key, option->name ? ", " : "");
	else
		width = fprintf(file, "      ");
	if (option->name)
		width += fprintf(file, "--%s", option->name);
	if (option->argument)
		width += fprintf(file, " %s", option->argument);
	if (width > HELP_COLUMN - 2) {
		fputc('\n', file);
		width = 0;
	}
	fprintf(file, "%*s%s\n", HELP_COLUMN - width, "", option->help ?: "");
}

static void print_commands(FILE *file, const struct command *parent)
{
	if (next_command(parent, NULL))
		fputs("\nCommands:\n", file);
	for (const struct command *each = NULL; (each = next_command(parent, each));)
		if (!each->hidden)
			fprintf(file, "  %-15s%s\n", last_word(each), each->summary);
}

void print_help(FILE *file, const struct command *command)
{
	if (!command) {
		fputs("usage: gpubusy [COMMAND] [OPTION...]\n\n"
		      "How busy each GPU is, and who is using it. On a terminal the default is top.\n",
		      file);
		print_commands(file, NULL);
		fputs("\n'gpubusy COMMAND --help' lists a command's options; --version gives the version.\n",
		      file);
		return;
	}
	fprintf(file, "usage: gpubusy %s [OPTION...]%s%s\n", command->name,
		command->operands ? " " : "", command->operands ?: "");
	if (command->summary)
		fprintf(file, "\n%s\n", command->summary);
	print_commands(file, command);
	fputs("\nOptions:\n", file);
	for (const struct command_option *each = command->options; each && each->key; each++)
		print_option(file, each);
	print_option(file, &help_option);
	if (command->details)
		fprintf(file, "\n%s\n", command->details);
}

void usage_error(const char *format, ...)
{
	va_list arguments;
	char message[512];

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	errx(EXIT_USAGE, "%s (see 'gpubusy %s%s--help')", SAFE(message),
	     running_command ? running_command->name : "", running_command ? " " : "");
}

static void add_option(const struct command_option *option, char **letters, struct option **names)
{
	if (option->key < LONG_ONLY) {
		*(*letters)++ = option->key;
		if (option->argument)
			*(*letters)++ = ':';
	}
	if (option->name)
		*(*names)++ = (struct option){ option->name, !!option->argument, NULL, option->key };
}

int next_option(int argc, char **argv)
{
	const struct command_option *options = running_command->options;
	struct option names[MAX_OPTIONS + 2] = {}, *name = names;
	char letters[2 * MAX_OPTIONS + 4] = "+:", *letter = letters + 2;
	int word = optind ?: 1, key;

	for (int i = 0; options && options[i].key && i < MAX_OPTIONS; i++)
		add_option(&options[i], &letter, &name);
	add_option(&help_option, &letter, &name);

	key = getopt_long(argc, argv, letters, names, NULL);
	if (key == ':')
		usage_error("%s needs a value", argv[word]);
	if (key == '?')
		usage_error("unknown option '%s'", argv[word]);
	if (key == 'h') {
		print_help(stdout, running_command);
		exit(0);
	}
	return key;
}

void refuse_operands(int argc, char **argv)
{
	if (optind < argc)
		usage_error("unexpected '%s'", argv[optind]);
}

long long parse_integer(const char *option, const char *text, long long min, long long max)
{
	long long value;
	char *end;

	errno = 0;
	value = strtoll(text, &end, 10);
	if (errno || end == text || *end || value < min || value > max)
		usage_error("%s takes a whole number from %lld to %lld, not '%s'", option, min, max,
			    text);
	return value;
}

double parse_decimal(const char *option, const char *text, double min, double max)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || *end || !(value >= min && value <= max))
		usage_error("%s takes a number from %g to %g, not '%s'", option, min, max, text);
	return value;
}

int parse_choice(const char *option, const char *text, const char *choices)
{
	const char *choice = choices;

	for (int i = 0; *choice; i++) {
		size_t length = strcspn(choice, "|");

		if (length == strlen(text) && !strncmp(choice, text, length))
			return i;
		choice += length + !!choice[length];
	}
	usage_error("%s takes %s, not '%s'", option, choices, text);
}
