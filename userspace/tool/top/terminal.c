// SPDX-License-Identifier: GPL-2.0-only
/*
 * ncurses sets the modes, reads the keys and gives the escape sequences. Its windows stay empty: a
 * graph that scrolls changes cells all over, and working out the shortest way to each of them costs
 * several times all the rest of a report. Rows that have changed are sent whole.
 */
#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <termcap.h>
#include <termios.h>
#include <unistd.h>

#include "terminal.h"
#include "tool.h"

#define MAX_ROWS	512
#define NO_COLOUR	(-1)

static const struct look {
	bool bold, dim, reverse;
	short colour;
} looks[STYLE_COUNT] = {
	[STYLE_PLAIN] = { .colour = NO_COLOUR },
	[STYLE_FAINT] = { .dim = true, .colour = NO_COLOUR },
	[STYLE_STRONG] = { .bold = true, .colour = NO_COLOUR },
	[STYLE_HEADING] = { .bold = true, .colour = COLOR_CYAN },
	[STYLE_BANNER] = { .reverse = true, .colour = NO_COLOUR },
	[STYLE_SORTED] = { .bold = true, .reverse = true, .colour = COLOR_CYAN },
	[STYLE_WARNING] = { .bold = true, .colour = COLOR_YELLOW },
	[STYLE_LOAD] = { .bold = true, .colour = COLOR_BLUE },
	{ .bold = true, .colour = COLOR_GREEN },
	{ .bold = true, .colour = COLOR_YELLOW },
	{ .bold = true, .colour = COLOR_RED },
	[STYLE_HUE] = { .colour = COLOR_GREEN },
	{ .colour = COLOR_CYAN },
	{ .colour = COLOR_MAGENTA },
	{ .colour = COLOR_YELLOW },
	{ .colour = COLOR_BLUE },
};

/* @sent: the terminal shows @bytes there. */
static struct row {
	struct sequence go_there;
	char *bytes;
	size_t length, room;
	int columns;
	bool sent;
} *rows;

static struct sequence styles[STYLE_COUNT], clear_to_end, *filling;
static bool has_blocks;

static int fill(int byte)
{
	if (filling->length < sizeof(filling->bytes))
		filling->bytes[filling->length++] = byte;
	return byte;
}

static void add_capability(struct sequence *sequence, const char *capability)
{
	filling = sequence;
	if (capability)
		tputs(capability, 1, fill);
}

static void make_styles(bool colour)
{
	const char *set_colour = colour ? tigetstr("setaf") : NULL, *plain = tigetstr("sgr0");

	for (int i = 0; plain && i < STYLE_COUNT; i++) {
		add_capability(&styles[i], plain);
		add_capability(&styles[i], looks[i].bold ? tigetstr("bold") : NULL);
		add_capability(&styles[i], looks[i].dim ? tigetstr("dim") : NULL);
		add_capability(&styles[i], looks[i].reverse ? tigetstr("rev") : NULL);
		if (set_colour && looks[i].colour != NO_COLOUR)
			add_capability(&styles[i], tiparm(set_colour, looks[i].colour));
	}
}

/* Nothing that is sent needs translating, and looking at each byte is most of a write's cost. */
static void stop_output_processing(void)
{
	struct termios modes;

	if (tcgetattr(STDOUT_FILENO, &modes))
		return;
	modes.c_oflag &= ~OPOST;
	tcsetattr(STDOUT_FILENO, TCSADRAIN, &modes);
	def_prog_mode();
}

static void mask_signals(int how)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGWINCH);
	sigaddset(&signals, SIGTSTP);
	sigprocmask(how, &signals, NULL);
}

bool terminal_open(bool colour)
{
	const char *name = getenv("TERM");

	if (!name || !*name || tgetent(NULL, name) != 1 || !tigetstr("cup") || !tigetstr("el") ||
	    !newterm(name, stdout, stdin))
		return false;
	rows = must(calloc(MAX_ROWS, sizeof(*rows)));
	atexit(terminal_close);
	mask_signals(SIG_BLOCK);
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(25);
	curs_set(0);
	stop_output_processing();
	make_styles(colour);
	add_capability(&clear_to_end, tigetstr("el"));
	/* The fonts of the Linux console have no eighths of a block. */
	has_blocks = !strcmp(nl_langinfo(CODESET), "UTF-8") && strcmp(name, "linux") != 0;
	terminal_forget();
	return true;
}

void terminal_close(void)
{
	int error = errno;

	if (!rows)
		return;
	endwin();
	mask_signals(SIG_UNBLOCK);
	for (int i = 0; i < MAX_ROWS; i++)
		free(rows[i].bytes);
	free(rows);
	rows = NULL;
	errno = error;
}

bool terminal_has_gone(void)
{
	/* With no events asked for, only a hang-up or an error counts. */
	return rows && poll(&(struct pollfd){ .fd = STDOUT_FILENO }, 1, 0) > 0;
}

void terminal_forget(void)
{
	/* Lets ncurses take up a new size, and do any clearing that it has in mind. */
	refresh();
	for (int i = 0; i < terminal_rows(); i++)
		rows[i].sent = false;
}

int terminal_columns(void)
{
	return COLS;
}

int terminal_rows(void)
{
	return MIN(LINES, MAX_ROWS);
}

bool terminal_has_blocks(void)
{
	return has_blocks;
}

const struct sequence *style_sequence(enum style style)
{
	return &styles[style];
}

void terminal_set_row(int number, const char *bytes, size_t length, int columns)
{
	struct row *row = &rows[number];

	if (row->bytes && row->length == length && !memcmp(row->bytes, bytes, length))
		return;
	if (!row->bytes || length >= row->room) {
		row->room = 2 * length + 1;
		row->bytes = must(realloc(row->bytes, row->room));
	}
	memcpy(row->bytes, bytes, length);
	row->length = length;
	row->columns = columns;
	row->sent = false;
}

static char *add_move(char *end, int number)
{
	struct sequence *sequence = &rows[number].go_there;

	if (!sequence->length)
		add_capability(sequence, tiparm(tigetstr("cup"), number, 0));
	return mempcpy(end, sequence->bytes, sequence->length);
}

static void send_bytes(const char *bytes, const char *end)
{
	while (bytes < end) {
		ssize_t written = write(STDOUT_FILENO, bytes, end - bytes);

		/* Another program may have left the terminal non-blocking. */
		if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ .fd = STDOUT_FILENO, .events = POLLOUT }, 1, -1);
		else if (written < 0 && errno != EINTR)
			return;
		bytes += MAX(written, 0);
	}
}

/* In one write, so that no half-drawn frame shows. */
void terminal_flush(void)
{
	size_t size = sizeof(struct sequence);
	char *frame, *end;

	for (int i = 0; i < terminal_rows(); i++)
		size += rows[i].length + 2 * sizeof(struct sequence);
	frame = must(malloc(size));
	end = frame;
	for (int i = 0; i < terminal_rows(); i++) {
		struct row *row = &rows[i];

		if (row->sent || !row->bytes)
			continue;
		end = mempcpy(add_move(end, i), row->bytes, row->length);
		if (row->columns < COLS)
			end = mempcpy(end, clear_to_end.bytes, clear_to_end.length);
		row->sent = true;
	}
	/* Where ncurses believes the cursor to be. */
	send_bytes(frame, add_move(end, 0));
	free(frame);
}
