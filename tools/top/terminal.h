/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The terminal that "hwcnt top" draws on. */
#ifndef HWCNT_TOP_TERMINAL_H
#define HWCNT_TOP_TERMINAL_H

#include <stdbool.h>

#include <curses.h>

#define RED_PAIR 1
#define ALARMING (A_BOLD | COLOR_PAIR(RED_PAIR))

/* Exits if the terminal is of no use. It is closed at the latest on exit. */
void terminal_open(void);
void terminal_close(void);
bool terminal_has_hung_up(void);
/* Goes on in line @y, and stops at its end, where curses would wrap. */
void put(int y, attr_t look, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
