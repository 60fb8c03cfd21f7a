// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Preloaded into a cmocka program that has no option for it, skips what SKIP_TESTS matches. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

__attribute__((constructor)) static void skip_tests(void)
{
	cmocka_set_skip_filter(getenv("SKIP_TESTS"));
}
