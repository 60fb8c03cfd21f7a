// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>
#include <strings.h>

#include "hwcnt_opcode.h"
#include "roce_opcode.h"

#define OPTIONAL_WORD "rdma_"

static bool is_name(const char *typed, const char *name)
{
	const char *word = strstr(name, OPTIONAL_WORD);

	if (!strcasecmp(typed, name))
		return true;
	return word && !strncasecmp(typed, name, word - name) &&
	       !strcasecmp(typed + (word - name), word + strlen(OPTIONAL_WORD));
}

bool roce_opcode_find(const char *name, uint8_t *opcode)
{
	for (int i = 0; i < HWCNT_OPCODES; i++) {
		if (hwcnt_opcodes[i].name && is_name(name, hwcnt_opcodes[i].name)) {
			*opcode = i;
			return true;
		}
	}
	return false;
}
