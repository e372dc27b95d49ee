// SPDX-License-Identifier: GPL-2.0-only
/* Commits the fault that it is asked for, to show that the sanitizers' reports are seen. */
#include <stdlib.h>
#include <string.h>

static char *volatile block;

int main(int argc, char **argv)
{
	/* Several, since a stale copy of the last pointer may hide its leak. */
	for (int i = 0; i < 8; i++) {
		block = malloc(argc);
		if (!strcmp(argv[1], "overflow"))
			block[argc] = 0;
		if (strcmp(argv[1], "leak") != 0)
			free(block);
	}
	return strcmp(argv[1], "shift") ? 0 : 1 << (argc * 32);
}
