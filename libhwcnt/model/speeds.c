// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include "speeds.h"

const struct lane_speed lane_speeds[SPEEDS] = {
	[SPEED_SDR] = { "SDR", 2500000000, 2500000000, 2000000000 },
	[SPEED_DDR] = { "DDR", 5000000000, 5000000000, 4000000000 },
	[SPEED_QDR] = { "QDR", 10000000000, 10000000000, 8000000000 },
	[SPEED_FDR10] = { "FDR10", 10000000000, 10312500000, 10000000000 },
	[SPEED_FDR] = { "FDR", 14000000000, 14062500000, 13636363636 },
	[SPEED_EDR] = { "EDR", 25000000000, 25781250000, 25000000000 },
	[SPEED_HDR] = { "HDR", 50000000000, 53125000000, 50000000000 },
	[SPEED_NDR] = { "NDR", 100000000000, 106250000000, 100000000000 },
	[SPEED_XDR] = { "XDR", 200000000000, 212500000000, 200000000000 },
};

static const char *const width_names[MAX_LANES + 1] = {
	[1] = "1X", [2] = "2X", [4] = "4X", [8] = "8X", [12] = "12X"
};

enum speed speed_of_nominal(uint64_t lane_bps)
{
	for (enum speed speed = SPEED_SDR; speed < SPEEDS; speed++)
		if (lane_speeds[speed].nominal_bps == lane_bps)
			return speed;
	return SPEED_NOT_KNOWN;
}

enum speed speed_of_name(const char *name)
{
	for (enum speed speed = SPEED_SDR; speed < SPEEDS; speed++)
		if (!strcmp(lane_speeds[speed].name, name))
			return speed;
	return SPEED_NOT_KNOWN;
}

enum speed fastest_of(uint32_t modes)
{
	enum speed speed = SPEEDS - 1;

	while (speed && !(modes & MODE_OF_SPEED(speed)))
		speed--;
	return speed;
}

uint32_t widest_of(uint32_t modes, uint32_t limit)
{
	while (limit && !(modes & MODE_OF_WIDTH(limit)))
		limit--;
	return limit;
}

/* Returns NULL if the bit stands for nothing. */
static const char *name_of_bit(unsigned int bit)
{
	if (bit <= MAX_LANES)
		return width_names[bit];
	for (enum speed speed = SPEED_SDR; speed < SPEEDS; speed++)
		if (BIT(bit) == MODE_OF_SPEED(speed))
			return lane_speeds[speed].name;
	return NULL;
}

void modes_to_text(uint32_t modes, char text[MODES_TEXT_SIZE])
{
	char *end = text;

	*text = '\0';
	for (unsigned int bit = 0; bit < 32; bit++) {
		const char *name = modes & BIT(bit) ? name_of_bit(bit) : NULL;

		if (!name)
			continue;
		if (end > text)
			*end++ = ' ';
		end = stpcpy(end, name);
	}
}

uint32_t modes_from_text(const char *text)
{
	uint32_t modes = 0;

	while (*text) {
		size_t length = strcspn(text, " ");

		for (unsigned int bit = 0; bit < 32; bit++) {
			const char *name = name_of_bit(bit);

			if (name && strlen(name) == length && starts_with(text, name))
				modes |= BIT(bit);
		}
		text += length + strspn(text + length, " ");
	}
	return modes;
}
