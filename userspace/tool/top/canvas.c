// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "canvas.h"
#include "tool.h"

#define MAX_WIDTH	1024
/* The most that a column takes: a change of style, a character and a combining mark. */
#define COLUMN_BYTES	(sizeof(struct sequence) + 2 * MB_LEN_MAX)

struct glyph {
	char bytes[3];
	unsigned char length;
};

#define GLYPH(text) { text, sizeof(text) - 1 }

/* The first two go by eighths. */
static const struct glyphs {
	struct glyph from_left[9], from_below[9], track, rule;
} blocks = {
	{ GLYPH(" "), GLYPH("▏"), GLYPH("▎"), GLYPH("▍"), GLYPH("▌"), GLYPH("▋"), GLYPH("▊"),
	  GLYPH("▉"), GLYPH("█") },
	{ GLYPH(" "), GLYPH("▁"), GLYPH("▂"), GLYPH("▃"), GLYPH("▄"), GLYPH("▅"), GLYPH("▆"),
	  GLYPH("▇"), GLYPH("█") },
	GLYPH("·"), GLYPH("─"),
}, ascii = {
	{ GLYPH(" "), GLYPH("|"), GLYPH("|"), GLYPH("|"), GLYPH("|"), GLYPH("|"), GLYPH("|"),
	  GLYPH("|"), GLYPH("|") },
	{ GLYPH(" "), GLYPH("_"), GLYPH("_"), GLYPH("."), GLYPH("."), GLYPH(":"), GLYPH(":"),
	  GLYPH("#"), GLYPH("#") },
	GLYPH("."), GLYPH("-"),
};

static const struct glyphs *glyphs;
static enum { IN_TITLE, IN_BODY, IN_FOOTER } part;
static int line, first_line, width;

/* The line being drawn. */
static char bytes[(MAX_WIDTH + 2) * COLUMN_BYTES], *end = bytes;
static enum style line_style;
static int column;

int canvas_width(void)
{
	return MIN(terminal_columns(), MAX_WIDTH);
}

int body_height(void)
{
	return MAX(terminal_rows() - 2, 0);
}

void begin_frame(int first_body_line)
{
	glyphs = terminal_has_blocks() ? &blocks : &ascii;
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

static void set_style(enum style style)
{
	const struct sequence *sequence;

	if (style == line_style)
		return;
	sequence = style_sequence(style);
	memcpy(end, sequence->bytes, sizeof(sequence->bytes));
	end += sequence->length;
	line_style = style;
}

void end_line(void)
{
	int row = part == IN_TITLE ? 0 : part == IN_BODY ? 1 + line - first_line : terminal_rows() - 1;

	set_style(STYLE_PLAIN);
	if (line_shows())
		terminal_set_row(row, bytes, end - bytes, column);
	end = bytes;
	column = 0;
	if (part == IN_TITLE)
		part = IN_BODY;
	else
		line++;
}

int begin_footer(void)
{
	int length = line;

	for (line = MAX(line, first_line); line_shows();)
		end_line();
	part = IN_FOOTER;
	/* Writing in the last corner would scroll some terminals. */
	width--;
	return length;
}

void end_frame(void)
{
	end_line();
	terminal_flush();
}

static void add_glyph(const struct glyph *glyph)
{
	memcpy(end, glyph, sizeof(*glyph));
	end += glyph->length;
}

static void fill_to(enum style style, const struct glyph *glyph, int end_column)
{
	struct glyph copy = *glyph;
	int count = MIN(end_column, width) - column;
	char *next;

	if (count <= 0)
		return;
	set_style(style);
	column += count;
	for (next = end; count--; next += copy.length)
		memcpy(next, &copy, sizeof(copy));
	end = next;
}

/* Returns how many bytes it took. Of several combining marks in a row only the first is shown. */
static size_t put_multibyte(const char *text, bool *combining)
{
	wchar_t c;
	size_t length = mbrtowc(&c, text, strnlen(text, 4), &(mbstate_t){});
	int columns = length <= 4 ? wcwidth(c) : -1;

	if (columns < 0 || column + columns > width) {
		*end++ = columns < 0 ? '?' : ' ';
		column++;
	} else if (columns || !*combining) {
		end = mempcpy(end, text, length);
		column += columns;
	}
	*combining = !columns;
	return length <= 4 ? length : 1;
}

void put(enum style style, const char *text)
{
	bool combining = true;

	if (column >= width || !*text)
		return;
	set_style(style);
	while (*text && column < width) {
		if (*text & 0x80) {
			text += put_multibyte(text, &combining);
			continue;
		}
		*end++ = *text++;
		column++;
		combining = false;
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

void put_paragraph(enum style style, const char *text)
{
	size_t indent = column, room = width - column;
	const char *space;

	while (strlen(text) > room && (space = memrchr(text, ' ', room + 1))) {
		put_format(style, "%.*s", (int)(space - text), text);
		end_line();
		pad_to(STYLE_PLAIN, indent);
		text = space + 1;
	}
	put(style, text);
	end_line();
}

void pad_to(enum style style, int end_column)
{
	fill_to(style, &glyphs->from_left[0], end_column);
}

void rule_to(int end_column)
{
	fill_to(STYLE_FAINT, &glyphs->rule, end_column);
}

void put_bar(enum style style, double percent, int length)
{
	int end_column = column + length;
	int eighths = percent > 0 && length > 0 ? lround(MIN(percent, 100) * length * 8 / 100) : 0;

	fill_to(style, &glyphs->from_left[8], column + eighths / 8);
	if (eighths % 8)
		fill_to(style, &glyphs->from_left[eighths % 8], column + 1);
	fill_to(STYLE_FAINT, &glyphs->track, end_column);
}

void put_levels(const struct level *levels, int count, int row)
{
	int shown = MIN(count, width - column), first = count - shown;

	/* A line that ends early is cleared to its end. */
	while (count > first && levels[count - 1].eighths <= row * 8)
		count--;
	if (count == first)
		return;
	pad_to(STYLE_PLAIN, width - shown);
	column += count - first;
	for (const struct level *level = levels + first; level < levels + count; level++) {
		int eighths = MIN(level->eighths - row * 8, 8);

		if (eighths > 0)
			set_style(level->style);
		add_glyph(&glyphs->from_below[MAX(eighths, 0)]);
	}
}

enum style load_style(double percent)
{
	if (isnan(percent))
		return STYLE_FAINT;
	return STYLE_LOAD + (percent > 10) + (percent > 20) + (percent > 35);
}
