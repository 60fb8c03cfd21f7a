// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "aer_counts.h"

struct errors errors_in(const struct setup *setup, unsigned int row)
{
	return (struct errors){ excess(setup_count(setup, ATTRIBUTE_aer_correctable, row),
				       setup_count(setup, ATTRIBUTE_aer_advisory, row)),
				excess(setup_count(setup, ATTRIBUTE_aer_nonfatal, row),
				       setup_count(setup, ATTRIBUTE_aer_unsupported, row)),
				setup_count(setup, ATTRIBUTE_aer_fatal, row) };
}

bool have_fallen(const struct errors *before, const struct errors *now)
{
	return now->correctable < before->correctable || now->nonfatal < before->nonfatal ||
	       now->fatal < before->fatal;
}

bool aer_has_fallen(const struct hwcnt_device *earlier, const struct hwcnt_device *device)
{
	for (unsigned int row = 0; row < setup_rows(&device->setup, GROUP_aer); row++) {
		const char *address = setup_text(&device->setup, ATTRIBUTE_aer_address, row) ?: "";
		unsigned int old_row =
			setup_find_row(&earlier->setup, ATTRIBUTE_aer_address, address);
		const struct errors before = errors_in(&earlier->setup, old_row);
		const struct errors now = errors_in(&device->setup, row);

		if (old_row != NO_ROW && have_fallen(&before, &now))
			return true;
	}
	return false;
}
