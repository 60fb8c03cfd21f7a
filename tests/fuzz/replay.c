// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Runs a target on a corpus from standard input, which has an input on each line, in hexadecimal.
 */
#include "target.h"

int main(void)
{
	size_t room = 0, inputs = 0;
	char *line = NULL;

	for (ssize_t length; (length = getline(&line, &room, stdin)) > 1; inputs++) {
		uint8_t *data = malloc(length / 2);

		for (ssize_t i = 0; i < length / 2; i++)
			data[i] = strtoul((char[]){ line[2 * i], line[2 * i + 1], 0 }, NULL, 16);
		LLVMFuzzerTestOneInput(data, length / 2);
		free(data);
	}
	free(line);
	printf("%zu inputs\n", inputs);
	return !inputs;
}
