// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <string.h>

#include "format.h"
#include "tool.h"

#define PLAIN_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 !#$&'()*+,-./:;<=>?@[]^_`{|}~"

static void put_escaped(FILE *file, const char *text)
{
	char safe[PATH_MAX];
	bool printable = !strcmp(safe_text(safe, sizeof(safe), text), text);

	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c == '"' || *c == '\\')
			fprintf(file, "\\%c", *c);
		else if (*c == '%' || (!printable && (*c < ' ' || *c > '~')))
			fprintf(file, "%%%02X", *c);
		else
			fputc_unlocked(*c, file);
	}
}

/* Two series with equal labels would spoil a scrape, so bad bytes are encoded, not replaced. */
static void put_pair(FILE *file, char before, const char *label, const char *value)
{
	size_t plain = strspn(value, PLAIN_CHARACTERS);

	fputc_unlocked(before, file);
	fputs_unlocked(label, file);
	fputs_unlocked("=\"", file);
	fwrite_unlocked(value, 1, plain, file);
	if (value[plain])
		put_escaped(file, value + plain);
	fputc_unlocked('"', file);
}

static void introduce(struct family *family)
{
	const char *last_word = strrchr(family->name, '_');

	fprintf(family->file, "# HELP gpubusy_%s %s\n# TYPE gpubusy_%s %s\n", family->name,
		family->help, family->name,
		last_word && !strcmp(last_word, "_total") ? "counter" : "gauge");
	family->introduced = true;
}

void begin_series(struct family *family, const char *label, const char *value)
{
	if (!family->introduced)
		introduce(family);
	fputs_unlocked("gpubusy_", family->file);
	fputs_unlocked(family->name, family->file);
	put_pair(family->file, '{', label, value);
}

void put_label(struct family *family, const char *label, const char *value)
{
	put_pair(family->file, ',', label, value);
}

void end_with_seconds(struct family *family, uint64_t ns)
{
	fprintf(family->file, "} %llu.%09llu\n", ns / NS_PER_S, ns % NS_PER_S);
}

void end_with_number(struct family *family, double value)
{
	fprintf(family->file, "} %.15g\n", value);
}
