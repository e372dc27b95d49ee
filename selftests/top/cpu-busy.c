// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the nanoseconds in a second for which the first CPU is not idle, interrupts included: the
 * median of several seconds, since the kernel has bursts of work of its own.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SECONDS 3

static long long number_after(const char *text, const char *label)
{
	const char *found = strstr(text, label);

	if (!found)
		errx(1, "/proc/timer_list has no '%s'", label);
	return strtoll(found + strcspn(found, "0123456789"), NULL, 10);
}

/* The list has no NUL, so this reads all of it. */
static long long busy_ns(void)
{
	static char *text;
	static size_t room;
	FILE *list = fopen("/proc/timer_list", "re");

	if (!list || getdelim(&text, &room, '\0', list) < 0)
		err(1, "/proc/timer_list");
	fclose(list);
	return number_after(text, "now at") - number_after(text, ".idle_sleeptime") -
	       number_after(text, ".iowait_sleeptime");
}

static int compare(const void *a, const void *b)
{
	return (*(const long long *)a > *(const long long *)b) -
	       (*(const long long *)a < *(const long long *)b);
}

int main(void)
{
	long long costs[SECONDS], before = busy_ns();

	for (int i = 0; i < SECONDS; i++) {
		sleep(1);
		costs[i] = busy_ns() - before;
		before += costs[i];
	}
	qsort(costs, SECONDS, sizeof(*costs), compare);
	printf("%lld\n", costs[SECONDS / 2]);
	return 0;
}
