// SPDX-License-Identifier: GPL-2.0-only
/* The main loop, with the screen, the logs and the command around it. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "screen.h"
#include "top.h"

/**
 * struct live - one run
 * @options: as given
 * @screen: valid even if not @on_screen
 * @on_screen: there is still a terminal to draw on
 * @log: the tab-separated one, or NULL
 * @child: the command, until its end has been noted
 * @held_output: what it wrote for the terminal while the screen was up
 */
struct live {
	const struct top_options *options;
	struct screen screen;
	bool on_screen;
	FILE *log;
	pid_t child;
	FILE *held_output;
};

/* Left to itself it would end the program with the terminal still in the screen's modes. */
static void quit_tidily(int number)
{
	raise(SIGTERM);
}

static bool open_screen(struct live *live)
{
	const char *terminal = getenv("TERM");

	if (live->log == stdout || !isatty(STDOUT_FILENO))
		return false;
	if (!terminal_open(!live->options->no_colour && use_colour(stdout))) {
		warnx("cannot draw on this terminal (TERM is %s), so this is plain text",
		      terminal && *terminal ? SAFE(terminal) : "not set");
		return false;
	}
	signal(SIGQUIT, quit_tidily);
	return true;
}

static void flush_log(const struct live *live)
{
	if (fflush(live->log) || ferror(live->log)) {
		terminal_close();
		err(1, "%s", live->log == stdout ? "standard output" : SAFE(live->options->log_path));
	}
}

static void open_log(struct live *live)
{
	const char *path = live->options->log_path, *command = live->options->command;

	live->log = strcmp(path, "-") ? fopen(path, "we") : stdout;
	if (!live->log)
		err(1, "%s", SAFE(path));
	if (command)
		fprintf(live->log, "# Profiling: %s\n", SAFE(command));
	ring_log_header(live->log);
	flush_log(live);
}

/* While the screen is up, the command gets neither its keys nor room on it. */
static void start_command(struct live *live)
{
	int saved[3] = { -1, -1, -1 }, nothing = -1;

	if (live->on_screen) {
		live->held_output = tmpfile();
		nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
		if (!live->held_output || nothing < 0) {
			terminal_close();
			err(1, "cannot make a file for the command's output");
		}
		fcntl(fileno(live->held_output), F_SETFD, FD_CLOEXEC);
	}
	for (int fd = 0; live->on_screen && fd < 3; fd++) {
		if (!isatty(fd))
			continue;
		saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, 3);
		dup2(fd == STDIN_FILENO ? nothing : fileno(live->held_output), fd);
	}
	live->child = start_shell_child(live->options->command);
	for (int fd = 0; fd < 3; fd++) {
		if (saved[fd] < 0)
			continue;
		dup2(saved[fd], fd);
		close(saved[fd]);
	}
	if (nothing >= 0)
		close(nothing);
}

static void end_command(struct live *live)
{
	char buffer[BUFSIZ];
	size_t length;
	int status;

	finish_child();
	child_ended(&status);
	if (live->log) {
		fprintf(live->log, "# %s exited with status %d\n", SAFE(live->options->command), status);
		flush_log(live);
	}
	if (!live->held_output)
		return;
	rewind(live->held_output);
	while (live->on_screen && (length = fread(buffer, 1, sizeof(buffer), live->held_output)))
		fwrite(buffer, 1, length, stdout);
	fclose(live->held_output);
}

static void warn_if_not_sampled(const struct session *session)
{
	for_each_view(view, session)
		if (session->sample_hz && !view->sampler.reader)
			warnx("%s is not sampled: %s", view->info->label, why_not_sampled(view));
}

static void write_report(struct live *live)
{
	struct screen *screen = &live->screen;

	if (screen->log.file && csv_log_write(&screen->log, screen->session))
		notify(screen, "Stopped logging to %s: %m", screen->log.path);
	if (live->log) {
		ring_log_row(live->log, screen->session);
		flush_log(live);
	}
	if (!live->on_screen && live->log != stdout) {
		print_plain(screen->session);
		if (fflush(stdout))
			err(1, "standard output");
	}
}

static void show_until_the_end(struct live *live)
{
	struct session *session = live->screen.session;

	for (;;) {
		enum event event;

		if (live->on_screen)
			draw_screen(&live->screen);
		event = session_wait(session);
		if (terminal_has_gone()) {
			live->on_screen = false;
			break;
		}
		if (event == EVENT_STOP)
			return;
		if (event == EVENT_REPORT)
			write_report(live);
		if (event == EVENT_REPORT && live->child && child_ended(NULL))
			return;
		if (event == EVENT_OTHER && session->keyboard && !take_keys(&live->screen))
			break;
		if (event == EVENT_OTHER && live->on_screen)
			terminal_forget();
	}
	if (live->child && !child_ended(NULL))
		kill(live->child, SIGTERM);
}

int run_live(struct session *session, const struct top_options *options)
{
	struct live live = {
		.options = options,
		.screen = { .session = session, .as_umr = options->as_umr, .doomed = -1 },
	};

	/* The log is for scripts, so what was saved for the screen must not change its rate. */
	if (!options->log_path || strcmp(options->log_path, "-") != 0) {
		load_settings(&session->settings, options->as_umr);
		session->what = options->as_umr ? 0 : GPUBUSY_READ_USUAL;
	}
	if (options->log_path)
		open_log(&live);
	session->sample_units = options->as_umr;
	session->sample_queues = live.log;
	session->steady = live.log;
	session_start(session);
	live.on_screen = open_screen(&live);
	session->keyboard = live.on_screen && isatty(STDIN_FILENO);
	if (!live.on_screen)
		warn_if_not_sampled(session);
	if (options->command)
		start_command(&live);

	show_until_the_end(&live);

	terminal_close();
	session_end(session);
	csv_log_close(&live.screen.log);
	free(live.screen.log.path);
	if (live.child)
		end_command(&live);
	if (live.log && live.log != stdout && fclose(live.log))
		err(1, "%s", SAFE(options->log_path));
	return 0;
}
