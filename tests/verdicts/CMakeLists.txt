# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
add_python_test(verdicts test_verdicts)
add_python_test(verdicts.stored test_stored)
