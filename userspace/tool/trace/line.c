// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "line.h"
#include "recording.h"
#include "tool.h"

#define FLUSH_SIZE	(64 << 10)

/* The longest lines name every counter of a GPU with its total, or a cgroup. */
static char output[FLUSH_SIZE + MAX_COUNTERS * (MAX_NAME + 64) + 4 * MAX_STRING];
static size_t output_size;

void output_flush(void)
{
	if (fwrite(output, 1, output_size, stdout) != output_size)
		err(1, "cannot write the output");
	output_size = 0;
}

char *output_begin(void)
{
	if (output_size >= FLUSH_SIZE)
		output_flush();
	return output + output_size;
}

void output_commit(const char *end)
{
	output_size = end - output;
}

struct phrase make_phrase(char *text)
{
	return (struct phrase){ text, strlen(text) };
}

void free_phrases(struct phrase *phrases, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(phrases[i].text);
	free(phrases);
}

static int count_digits(uint64_t value)
{
	int count = 1;

	for (; value >= 10000; value /= 10000)
		count += 4;
	return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

#define TEN(first) first "0" first "1" first "2" first "3" first "4" \
		   first "5" first "6" first "7" first "8" first "9"

/* Writes the lowest digits so that they finish at END, and returns the higher ones. */
static uint64_t write_digits(char *end, uint64_t value, int count)
{
	static const char pairs[] = TEN("0") TEN("1") TEN("2") TEN("3") TEN("4")
				    TEN("5") TEN("6") TEN("7") TEN("8") TEN("9");

	for (; count >= 2; count -= 2, value /= 100) {
		end -= 2;
		memcpy(end, pairs + value % 100 * 2, 2);
	}
	if (!count)
		return value;
	*--end = '0' + value % 10;
	return value / 10;
}

char *add_number(char *at, uint64_t value)
{
	int count = count_digits(value);

	write_digits(at + count, value, count);
	return at + count;
}

char *add_hex(char *at, uint32_t value)
{
	for (int shift = 28; shift >= 0; shift -= 4)
		*at++ = "0123456789abcdef"[value >> shift & 15];
	return at;
}

char *add_fixed(char *at, uint64_t value, int decimals, int width)
{
	int whole = count_digits(value) - decimals;

	if (whole < 1)
		whole = 1;
	for (width -= whole + 1 + decimals; width > 0; width--)
		*at++ = ' ';
	at += whole;
	*at = '.';
	write_digits(at, write_digits(at + 1 + decimals, value, decimals), whole);
	return at + 1 + decimals;
}

char *add_job_flags(char *at, uint32_t flags)
{
	const char *begin = at;

	for (; flags; flags &= flags - 1) {
		const char *name = job_flag_name(__builtin_ctz(flags));

		if (name && at > begin)
			*at++ = ',';
		if (name)
			at = stpcpy(at, name);
	}
	return at;
}

char *format_seconds(char buffer[static 32], uint64_t time)
{
	*add_fixed(buffer, time / 1000, 6, 0) = '\0';
	return buffer;
}

char *format_duration(char buffer[static 32], double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	for (; ns >= 999.5 && unit < ARRAY_SIZE(units) - 1; unit++)
		ns /= 1000;
	snprintf(buffer, 32, "%.*f %s", unit ? (ns < 9.995) + (ns < 99.95) : 0, ns, units[unit]);
	return buffer;
}
