// SPDX-License-Identifier: GPL-2.0-only
/* Makes text safe to show. */
#include <json.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "tool.h"

void *must(void *allocated)
{
	if (!allocated)
		errx(1, "out of memory");
	return allocated;
}

/* Output is UTF-8 whatever the user's locale. */
static locale_t utf8_locale(void)
{
	static __thread locale_t locale;

	if (!locale)
		locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return locale;
}

/* These reorder the text around them. */
static bool is_bidi_control(wchar_t c)
{
	return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* Gives the bytes and columns of the first character, and whether it may be shown. */
static bool measure_character(const char *text, size_t *bytes, int *columns)
{
	locale_t previous;
	bool printable;
	size_t length;
	wchar_t c = 0;

	*bytes = 1;
	*columns = 1;
	if (!(*text & 0x80))
		return *text >= ' ' && *text != 0x7f;

	previous = uselocale(utf8_locale());
	length = mbrtowc(&c, text, strnlen(text, 4), &(mbstate_t){});
	printable = length <= 4 && iswprint(c) && !is_bidi_control(c);
	if (length <= 4)
		*bytes = length;
	if (printable)
		*columns = wcwidth(c);
	uselocale(previous);
	return printable;
}

/* Returns the columns that are left of @room. */
static int copy_safely(char *buffer, size_t size, const char *text, int room)
{
	size_t used = 0, bytes;
	int columns;

	for (; *text; text += bytes) {
		bool printable = measure_character(text, &bytes, &columns);
		size_t length = printable ? bytes : 1;

		if (used + length >= size || columns > room)
			break;
		memcpy(buffer + used, printable ? text : "?", length);
		used += length;
		room -= columns;
	}
	buffer[used] = '\0';
	return room;
}

char *safe_text(char *buffer, size_t size, const char *text)
{
	copy_safely(buffer, size, text, INT32_MAX);
	return buffer;
}

char *fit_text(char *buffer, size_t size, const char *text, int columns)
{
	int room = copy_safely(buffer, size, text, columns);
	size_t used = strlen(buffer);

	snprintf(buffer + used, size - used, "%*s", room > 0 ? room : 0, "");
	return buffer;
}

static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text < 0x7f)
		text++;
	return !*text;
}

static char *safe_copy(const char *text)
{
	size_t size = strlen(text) + 1;

	return safe_text(must(malloc(size)), size, text);
}

void put_csv_text(FILE *file, const char *text)
{
	char *copy = is_plain(text) ? NULL : safe_copy(text);
	const char *safe = copy ?: text;
	bool formula = *safe && strchr("=+-@", safe[strspn(safe, " ")] ?: ' ');
	bool quoted = formula || strpbrk(safe, "\",;");

	if (quoted)
		fputs(formula ? "\"'" : "\"", file);
	for (const char *c = safe; *c; c++) {
		if (*c == '"')
			putc_unlocked('"', file);
		putc_unlocked(*c, file);
	}
	if (quoted)
		fputc('"', file);
	free(copy);
}

struct json_object *json_text(const char *text)
{
	char *safe = is_plain(text) ? NULL : safe_copy(text);
	struct json_object *object = must(json_object_new_string(safe ?: text));

	free(safe);
	return object;
}

char *format_decimal(char *buffer, size_t size, double value, int decimals)
{
	static const double scales[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
	double scaled = decimals < (int)ARRAY_SIZE(scales) ? value * scales[decimals] : NAN;
	char digits[24], *first = digits + sizeof(digits);
	uint64_t left;

	/* Beyond this, a double does not hold every digit. */
	if (!(scaled >= 0 && scaled < 1e15)) {
		snprintf(buffer, size, "%.*f", decimals, value);
		return buffer;
	}
	*--first = '\0';
	left = llround(scaled);
	for (int place = -decimals; left || place <= 0; place++, left /= 10) {
		if (!place && decimals)
			*--first = '.';
		*--first = '0' + left % 10;
	}
	*(char *)mempcpy(buffer, first, strnlen(first, size - 1)) = '\0';
	return buffer;
}

struct json_object *json_number(double value, int decimals)
{
	char text[64];

	if (!isfinite(value))
		return NULL;
	if (!decimals)
		return must(json_object_new_int64(llround(value)));
	return must(json_object_new_double_s(value, format_decimal(text, sizeof(text), value, decimals)));
}

char *format_bytes(char buffer[static 16], double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	size_t unit = 0;

	if (isnan(bytes))
		return memcpy(buffer, "-", 2);
	for (; bytes >= 1023.5 && unit < ARRAY_SIZE(units) - 1; unit++)
		bytes /= 1024;
	format_decimal(buffer, 12, bytes, unit && bytes < 99.95);
	stpcpy(stpcpy(strchr(buffer, '\0'), " "), units[unit]);
	return buffer;
}

bool use_colour(FILE *file)
{
	const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");

	return !(refusal && *refusal) && terminal && *terminal && strcmp(terminal, "dumb") != 0 &&
	       isatty(fileno(file));
}
