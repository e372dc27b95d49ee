// SPDX-License-Identifier: GPL-2.0-only
#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <termcap.h>
#include <wchar.h>

#include "canvas.h"
#include "tool.h"

#define MAX_WIDTH	1024
#define NO_COLOUR	(-1)

static const struct {
	attr_t attributes;
	short colour;
} looks[STYLE_COUNT] = {
	[STYLE_PLAIN] = { A_NORMAL, NO_COLOUR },
	[STYLE_FAINT] = { A_DIM, NO_COLOUR },
	[STYLE_STRONG] = { A_BOLD, NO_COLOUR },
	[STYLE_HEADING] = { A_BOLD, COLOR_CYAN },
	[STYLE_BANNER] = { A_REVERSE, NO_COLOUR },
	[STYLE_SORTED] = { A_REVERSE | A_BOLD, COLOR_CYAN },
	[STYLE_WARNING] = { A_BOLD, COLOR_YELLOW },
	[STYLE_LOAD] = { A_BOLD, COLOR_BLUE },
	{ A_BOLD, COLOR_GREEN }, { A_BOLD, COLOR_YELLOW }, { A_BOLD, COLOR_RED },
	[STYLE_HUE] = { A_NORMAL, COLOR_GREEN },
	{ A_NORMAL, COLOR_CYAN }, { A_NORMAL, COLOR_MAGENTA }, { A_NORMAL, COLOR_YELLOW },
	{ A_NORMAL, COLOR_BLUE },
};

/* The first two go by eighths. */
static const struct glyphs {
	const wchar_t *from_left, *from_below;
	wchar_t track, rule;
} unicode = { L" ▏▎▍▌▋▊▉█", L" ▁▂▃▄▅▆▇█", L'·', L'─' },
  ascii = { L" ||||||||", L" __..::##", L'.', L'-' };

static const struct glyphs *glyphs;
static SCREEN *terminal;
static cchar_t blanks[STYLE_COUNT];

/* The line being drawn. A wide character takes one cell here and two columns. */
static cchar_t cells[MAX_WIDTH];
static int cell_count, column, width;
static enum { IN_TITLE, IN_BODY, IN_FOOTER } part;
static int line, first_line;

static void make_styles(bool colour)
{
	colour = colour && has_colors() && start_color() == OK && use_default_colors() == OK;
	for (int style = 0; style < STYLE_COUNT; style++) {
		short pair = colour && looks[style].colour != NO_COLOUR ? looks[style].colour : 0;

		if (pair)
			init_pair(pair, looks[style].colour, NO_COLOUR);
		setcchar(&blanks[style], L" ", looks[style].attributes, pair, NULL);
	}
}

static bool can_move_cursor(const char *name)
{
	return tgetent(NULL, name) == 1 && tigetstr("cup");
}

bool canvas_open(bool colour)
{
	const char *name = getenv("TERM");

	if (!name || !*name || !can_move_cursor(name))
		return false;
	terminal = newterm(name, stdout, stdin);
	if (!terminal)
		return false;
	atexit(canvas_close);
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	leaveok(stdscr, true);
	typeahead(-1);
	set_escdelay(25);
	curs_set(0);
	make_styles(colour);
	/* The fonts of the Linux console have no eighths of a block. */
	glyphs = !strcmp(nl_langinfo(CODESET), "UTF-8") && strcmp(name, "linux") != 0 ? &unicode :
											&ascii;
	return true;
}

void canvas_close(void)
{
	if (terminal)
		endwin();
	terminal = NULL;
}

int canvas_width(void)
{
	return MIN(COLS, MAX_WIDTH);
}

int body_height(void)
{
	return MAX(LINES - 2, 0);
}

void begin_frame(int first_body_line)
{
	width = canvas_width();
	first_line = first_body_line;
	part = IN_TITLE;
	line = 0;
}

int body_line(void)
{
	return line;
}

int line_column(void)
{
	return column;
}

bool line_shows(void)
{
	return part != IN_BODY || (line >= first_line && line < first_line + body_height());
}

void end_line(void)
{
	int row = part == IN_TITLE ? 0 : part == IN_FOOTER ? LINES - 1 : 1 + line - first_line;

	if (line_shows()) {
		mvadd_wchnstr(row, 0, cells, cell_count);
		if (column < COLS && move(row, column) == OK)
			clrtoeol();
	}
	cell_count = 0;
	column = 0;
	if (part == IN_TITLE)
		part = IN_BODY;
	else
		line++;
}

int begin_footer(void)
{
	int length = line;

	if (move(1 + MAX(length - first_line, 0), 0) == OK)
		clrtobot();
	part = IN_FOOTER;
	return length;
}

void end_frame(void)
{
	end_line();
	refresh();
}

static void put_cell(enum style style, wchar_t c, int columns)
{
	if (column + columns > width) {
		/* Nothing narrower may slip in after it. */
		if (column < width)
			cells[cell_count++] = blanks[style];
		column = width;
		return;
	}
	cells[cell_count] = blanks[style];
	cells[cell_count++].chars[0] = c;
	column += columns;
}

static void fill_to(enum style style, wchar_t c, int end)
{
	for (end = MIN(end, width); column < end;)
		put_cell(style, c, 1);
}

/* Returns how many bytes it took. */
static size_t put_multibyte(enum style style, const char *text)
{
	wchar_t c;
	size_t bytes = mbrtowc(&c, text, strnlen(text, 4), &(mbstate_t){});
	int columns = bytes <= 4 ? wcwidth(c) : -1;

	if (columns < 0)
		put_cell(style, L'?', 1);
	else if (columns)
		put_cell(style, c, columns);
	else if (cell_count && column < width)
		cells[cell_count - 1].chars[1] = c;
	return bytes <= 4 ? bytes : 1;
}

void put(enum style style, const char *text)
{
	while (*text && column < width) {
		if (*text & 0x80)
			text += put_multibyte(style, text);
		else
			put_cell(style, *text++, 1);
	}
}

void put_right(enum style style, const char *text, int end_column)
{
	pad_to(style, end_column - (int)strlen(text));
	put(style, text);
}

void put_format(enum style style, const char *format, ...)
{
	char text[MAX_WIDTH];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	put(style, text);
}

void pad_to(enum style style, int end)
{
	fill_to(style, L' ', end);
}

void rule_to(int end)
{
	fill_to(STYLE_FAINT, glyphs->rule, end);
}

void put_bar(enum style style, double percent, int length)
{
	int end = column + length;
	int eighths = percent > 0 && length > 0 ? lround(MIN(percent, 100) * length * 8 / 100) : 0;

	fill_to(style, glyphs->from_left[8], column + eighths / 8);
	if (eighths % 8)
		put_cell(style, glyphs->from_left[eighths % 8], 1);
	fill_to(STYLE_FAINT, glyphs->track, end);
}

void put_level(enum style style, double height)
{
	int eighths = height >= 1 ? 8 : height > 0 ? (int)(height * 8 + 0.5) : 0;

	put_cell(eighths ? style : STYLE_PLAIN, glyphs->from_below[eighths], 1);
}

enum style load_style(double percent)
{
	if (isnan(percent))
		return STYLE_FAINT;
	return STYLE_LOAD + (percent > 10) + (percent > 20) + (percent > 35);
}
