/* SPDX-License-Identifier: GPL-2.0-only */
/* The terminal: its modes, its escape sequences, and which of its rows need to be sent again. */
#ifndef TOP_TERMINAL_H
#define TOP_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

#define HUE_COUNT 5

enum style {
	STYLE_PLAIN,
	STYLE_FAINT,
	STYLE_STRONG,
	STYLE_HEADING,
	STYLE_BANNER,
	STYLE_SORTED,
	STYLE_WARNING,
	STYLE_LOAD,			/* four of them; see load_style() */
	STYLE_HUE = STYLE_LOAD + 4,	/* HUE_COUNT of them, to tell engines apart */
	STYLE_COUNT = STYLE_HUE + HUE_COUNT,
};

/* An escape sequence. */
struct sequence {
	char bytes[63];
	unsigned char length;
};

/*
 * Fails, having written nothing, if the terminal is unknown or cannot move its cursor. Blocks
 * SIGWINCH and SIGTSTP: let them in while waiting, and then call terminal_forget().
 */
bool terminal_open(bool colour);
void terminal_forget(void);
/* Does nothing unless it is open, and leaves errno alone. */
void terminal_close(void);
/* It was open, and has hung up. No signal need say so. */
bool terminal_has_gone(void);

int terminal_columns(void);
int terminal_rows(void);
bool terminal_has_blocks(void);

/* Switches to a style from any other. */
const struct sequence *style_sequence(enum style style);

/* @bytes are text and style sequences that take @columns, and begin and end in the plain style. */
void terminal_set_row(int row, const char *bytes, size_t length, int columns);
void terminal_flush(void);

#endif
