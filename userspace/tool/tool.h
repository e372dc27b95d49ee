/* SPDX-License-Identifier: GPL-2.0-only */
/* What every command shares. Report errors with <err.h>: exit 1 for a failure, 2 for bad usage. */
#ifndef TOOL_H
#define TOOL_H

#include <err.h>
#include <gpubusy.h>
#include <stdio.h>

#include "../lib/now.h"

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define EXIT_USAGE		2

/* main.c and options.c: commands */

/**
 * struct command_option - feeds the parser, --help and shell completion
 * @key: what next_option() returns: the short option's letter, or LONG_ONLY and up for none
 * @name: the long option, or NULL
 * @argument: NULL for a flag. "FILE", "DEVICE" and choices like "text|csv" are completed.
 * @help: one line
 */
struct command_option {
	int key;
	const char *name, *argument, *help;
};

#define LONG_ONLY 256
#define DEVICE_OPTION \
	{ 'd', "device", "DEVICE", "a card, render node, PCI address or index (default: all)" }

/**
 * struct command - one command
 * @name: "watch"; or "sched map" for one that "sched" runs through run_subcommand()
 * @summary: one line, for lists of commands
 * @operands: what follows the options in the usage line, or NULL
 * @details: more text for --help, or NULL
 * @options: ends with {}; may be NULL. -h and --help are added.
 * @by_link: a link to the tool that is named as the last word of @name runs this command
 * @hidden: left out of lists of commands
 * @run: argv[0] is the command's last word. Returns the exit status. Standard output is checked
 *	for write errors afterwards.
 */
struct command {
	const char *name, *summary, *operands, *details;
	const struct command_option *options;
	bool by_link, hidden;
	int (*run)(int argc, char **argv);
};

/* Registers a command, from its own file: COMMAND(watch, .name = "watch", .run = run_watch); */
#define COMMAND(id, ...) \
	static const struct command command_##id = { __VA_ARGS__ }; \
	static const struct command *registered_##id __attribute__((used, section("commands"))) = \
		&command_##id

/* Runs the running command's subcommand argv[0], such as run_subcommand(argc - optind, ...). */
int run_subcommand(int argc, char **argv);

/*
 * getopt_long() over the running command's options, with optarg and optind. Returns -1 at the first
 * operand or after "--". Deals with --help and with mistakes itself.
 */
int next_option(int argc, char **argv);

/* For after the options of a command that takes no operands. */
void refuse_operands(int argc, char **argv);

__attribute__((noreturn, format(printf, 1, 2))) void usage_error(const char *format, ...);

/* Each refuses bad text with a usage error that names @option, such as "-s". */
long long parse_integer(const char *option, const char *text, long long min, long long max);
double parse_decimal(const char *option, const char *text, double min, double max);
/* Returns the place of @text among @choices, which are like "text|csv|json". */
int parse_choice(const char *option, const char *text, const char *choices);

/* gpus.c */

/* Takes the argument of a -d. There may be several, and each may be a list with commas. */
void choose_device(const char *devices);

/* A context with the chosen GPUs. With no GPU, or a -d that matches none, says so and exits. */
struct gpubusy *open_gpus(void);

/* text.c: other people's text, such as the names of processes, cgroups and files */

/* Copies as valid UTF-8, with '?' for each control character or bad byte. Returns @buffer. */
char *safe_text(char *buffer, size_t size, const char *text);

/* The same, in a buffer that lasts to the end of the enclosing block. */
#define SAFE(text) safe_text((char [1024]) { "" }, 1024, text)

/* As safe_text(), cut or padded to exactly @columns of a terminal. */
char *fit_text(char *buffer, size_t size, const char *text, int columns);

/* One safe CSV field, quoted if need be, that no spreadsheet takes for a formula. */
void put_csv_text(FILE *file, const char *text);

/* json-c values: safe text, and a number with so many decimals, or null for NAN. */
struct json_object *json_text(const char *text);
struct json_object *json_number(double value, int decimals);

/* As "%.*f" with up to 9 decimals, halves rounding up, and several times cheaper. Returns @buffer. */
char *format_decimal(char *buffer, size_t size, double value, int decimals);

/* Such as "1.5 GiB", or "-" for NAN. Returns @buffer. */
char *format_bytes(char buffer[static 16], double bytes);
#define BYTES(bytes) format_bytes((char [16]) { "" }, bytes)

/* Whether it is a terminal, TERM is set and not "dumb", and NO_COLOR is unset or empty. */
bool use_colour(FILE *file);

/* Allocation that exits on failure: p = must(calloc(...)). */
__attribute__((returns_nonnull)) void *must(void *allocated);

/* process.c: signals and the one child */

/*
 * From now on SIGINT, SIGTERM, SIGHUP and SIGCHLD only make the returned descriptor readable.
 * Call it before starting threads. Further calls return the same descriptor.
 */
int catch_signals(void);

/*
 * The next caught signal, or 0; never waits. One that a process sent is passed on to a running
 * child, which gets the terminal's by itself.
 */
int take_signal(void);

/* Waits until then and returns 0, or returns a signal as take_signal() does. */
int sleep_until(uint64_t deadline_ns);

/* Calls catch_signals() and runs a command. If it cannot be run, says why and exits 126 or 127. */
pid_t start_child(char *const argv[]);
pid_t start_shell_child(const char *command);

/* Whether the child has ended; never waits. If so, gives its wait status where asked. */
bool child_ended(int *wait_status);

/* Waits for the child, and returns what a shell would: its status, or 128 plus its signal. */
int finish_child(void);

#endif
