/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Fails each of the project's own allocations in turn. Those inside other libraries succeed. */
#ifndef FAILING_H
#define FAILING_H

#include <stdbool.h>

/* The allocation of this thread that is @count from now fails. 0 lets all succeed. */
void fail_allocation(unsigned int count);
/* Stops that, and says whether one did fail. */
bool allocation_has_failed(void);
unsigned int failed_allocations(void);

/*
 * Repeats @call, which is 0 or an errno of either sign, with each of its allocations failing and
 * then with none. It must fail with ENOMEM or succeed. After a failure, @check must hold.
 */
#define DESPITE_FAILURES(call, check)                          \
	for (unsigned int turn_ = 1;; turn_++) {               \
		int error_ = (fail_allocation(turn_), (call)); \
		bool has_failed_ = allocation_has_failed();    \
                                                               \
		if (!error_)                                   \
			break;                                 \
		assert_true(has_failed_);                      \
		assert_int_equal(abs(error_), ENOMEM);         \
		check;                                         \
	}

#endif
