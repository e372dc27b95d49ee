// SPDX-License-Identifier: GPL-2.0-only
/* Checks the tool's text helpers on seeded random input against libc and json-c. Prints TAP. */
#include <json.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "tool.h"

#define ROUNDS 20000

static void random_text(char text[static 64])
{
	static const char *const pieces[] = {
		"a", " ", "=", "-", "\"", ",", "\n", "\r", "\t", "\033[2J", "\x7f", "é", "日", "\xc2\x9b",
		"\xff", "\xe6\x97", "\xed\xa0\x80", "\xc0\xaf", "\xf4\x90\x80\x80", "\xcc\x81", "\\",
	};

	*text = '\0';
	for (long left = random() % 12; left; left--)
		text = stpcpy(text, pieces[random() % ARRAY_SIZE(pieces)]);
}

/* -1 for bad UTF-8 or a control character. */
static int columns_of(const char *text)
{
	wchar_t wide[256];

	return mbstowcs(wide, text, ARRAY_SIZE(wide)) == (size_t)-1 ? -1 : wcswidth(wide, SIZE_MAX);
}

static bool is_safe_at_any_size(const char *text)
{
	size_t size = 1 + random() % 64;
	char safe[64];

	return strlen(safe_text(safe, size, text)) < size && columns_of(safe) >= 0;
}

static bool keeps_good_text(const char *text)
{
	return columns_of(text) < 0 || !strcmp(SAFE(text), text);
}

static bool fits_exactly(const char *text)
{
	int columns = random() % 20;
	char fitted[128];

	return columns_of(fit_text(fitted, sizeof(fitted), text, columns)) == columns;
}

static bool survives_json(const char *text)
{
	struct json_object *sent = json_text(text);
	struct json_object *received = json_tokener_parse(json_object_to_json_string(sent));
	bool same = received && !strcmp(json_object_get_string(received), SAFE(text));

	json_object_put(sent);
	json_object_put(received);
	return same;
}

/* Reads the field back by RFC 4180. */
static bool is_one_harmless_csv_field(const char *text)
{
	char written[256] = "", value[256], *end = value;
	FILE *file = must(fmemopen(written, sizeof(written), "w"));
	bool quoted = false;

	put_csv_text(file, text);
	fclose(file);
	for (const char *c = written; *c; c++) {
		if (*c == ',' && !quoted)
			return false;
		if (*c == '"' && !(quoted && c[1] == '"'))
			quoted = !quoted;
		else
			*end++ = *(c += *c == '"');
	}
	*end = '\0';
	return !quoted && !strchr("=+-@", value[strspn(value, " ")] ?: 'x') &&
	       !strcmp(value + (*value == '\''), SAFE(text));
}

static bool prints_decimals_as_libc(const char *unused)
{
	double value = ldexp(random() + 1 / 3.0, (int)(random() % 40) - 39);
	int decimals = random() % 4;
	char ours[64], theirs[64];

	snprintf(theirs, sizeof(theirs), "%.*f", decimals, value);
	return !strcmp(format_decimal(ours, sizeof(ours), value, decimals), theirs);
}

#define PROPERTY(function) { #function, function }

int main(void)
{
	static const struct {
		const char *name;
		bool (*holds)(const char *text);
	} properties[] = {
		PROPERTY(is_safe_at_any_size), PROPERTY(keeps_good_text), PROPERTY(fits_exactly),
		PROPERTY(survives_json), PROPERTY(is_one_harmless_csv_field),
		PROPERTY(prints_decimals_as_libc),
	};
	int failures = 0;

	setlocale(LC_CTYPE, "C.UTF-8");
	for (size_t i = 0; i < ARRAY_SIZE(properties); i++) {
		bool holds = true;
		char text[64];
		int round;

		for (round = 1; holds && round <= ROUNDS; round++) {
			srandom(round);
			random_text(text);
			holds = properties[i].holds(text);
		}
		printf("%sok %zu %s, to seed %d\n", holds ? "" : "not ", i + 1, properties[i].name, round - 1);
		failures += !holds;
	}
	printf("1..%zu\n", ARRAY_SIZE(properties));
	return failures;
}
