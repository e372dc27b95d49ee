/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Draws on the terminal a line at a time: a title, a body that scrolls, and a footer. Whatever does
 * not fit is cut off.
 */
#ifndef TOP_CANVAS_H
#define TOP_CANVAS_H

#include "terminal.h"

int canvas_width(void);
int body_height(void);

/* A frame is these calls, with the lines of the title, the body and the footer in between. */
void begin_frame(int first_body_line);
/* Returns the number of lines in the body. */
int begin_footer(void);
void end_frame(void);

void end_line(void);
/* The line of the body that is being drawn, and whether it is in sight. */
int body_line(void);
bool line_shows(void);
int line_column(void);

/* @text must be safe: see safe_text(). */
void put(enum style style, const char *text);
void put_right(enum style style, const char *text, int end_column);
__attribute__((format(printf, 2, 3))) void put_format(enum style style, const char *format, ...);
/* Ends the line with ASCII @text, which goes on in further lines from the same column. */
void put_paragraph(enum style style, const char *text);
void pad_to(enum style style, int column);
void rule_to(int column);

/* A bar that is @percent full. */
void put_bar(enum style style, double percent, int width);

/* One column of a graph. */
struct level {
	unsigned char eighths, style;
};

/* Ends the line with one row of a graph, 0 for the lowest, and as many of its last columns as fit. */
void put_levels(const struct level *levels, int count, int row);

/* umr's scale: blue to 10%, green to 20%, yellow to 35%, then red. */
enum style load_style(double percent);

#endif
