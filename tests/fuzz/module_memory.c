// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A module that answers anything. For each read the input has a byte that may fail it, and data. */
#include <errno.h>
#include <math.h>

#include "sources/module_memory.h"
#include "target.h"

struct input {
	const uint8_t *data;
	size_t size;
	unsigned int reads;
	uint8_t identifier;
};

static bool overlaps(const struct module_range *range, uint8_t page, unsigned int first,
		     unsigned int last)
{
	return range->page == page && range->offset <= last &&
	       range->offset + range->length > first;
}

static bool is_latched(const struct module_range *range, uint8_t identifier)
{
	if (identifier == 0x03)
		return range->i2c_address == 0x51 && overlaps(range, 0, 112, 117);
	if (identifier <= 0x11)
		return overlaps(range, 0, 3, 21);
	return overlaps(range, 0, 8, 11) || overlaps(range, 0x11, 134, 153) || range->page == 0x2c;
}

static int fetch(const struct module_range *range, uint8_t *bytes, void *argument)
{
	struct input *input = argument;
	uint8_t fails;

	REQUIRE(range->length && range->offset % 128 + range->length <= 128 && range->offset < 256);
	REQUIRE(!range->page || range->offset >= 128);
	REQUIRE(!is_latched(range, input->identifier));
	consume(&fails, 1, &input->data, &input->size);
	if (fails & 1)
		return -EIO;
	consume(bytes, range->length, &input->data, &input->size);
	if (!input->reads++)
		input->identifier = bytes[0];
	return 0;
}

static bool are_same(double a, double b)
{
	return a == b || (isnan(a) && isnan(b));
}

static void require_round_trip(const struct transceiver *module)
{
	struct names *names = names_new();
	struct setup setup = {};
	struct transceiver copy;

	REQUIRE(names && transceiver_put(&setup, names, "eth0", module));
	REQUIRE(!transceiver_get(&setup, "eth1", &copy) && transceiver_get(&setup, "eth0", &copy));
	REQUIRE(!strcmp(copy.serial, module->serial) && !strcmp(copy.part, module->part));
	for (size_t i = 0; i < MONITORS; i++) {
		for (size_t lane = 0; lane < MAX_MODULE_LANES; lane++)
			REQUIRE(are_same(copy.values[i][lane], module->values[i][lane]));
		for (size_t limit = 0; limit < MODULE_LIMITS; limit++)
			REQUIRE(are_same(copy.limits[i][limit], module->limits[i][limit]));
	}
	setup_free(&setup);
	names_release(names);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { .data = data, .size = size };
	struct transceiver module;

	if (module_decode(fetch, &input, &module))
		return 0;
	for (const char *letter = module.serial; *letter; letter++)
		REQUIRE(*letter >= ' ' && *letter <= '~');
	REQUIRE(isnan(module.pre_fec_ber) || module.pre_fec_ber <= 0.5);
	require_round_trip(&module);
	return 0;
}
