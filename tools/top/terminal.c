// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "terminal.h"

static SCREEN *screen;

void terminal_open(void)
{
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		errx(EXIT_USAGE, "top needs a terminal; 'hwcnt watch' does not");
	screen = newterm(NULL, stdout, stdin);
	if (!screen)
		errx(EXIT_FAILURE, "TERM names no terminal that is known here");
	atexit(terminal_close);
	cbreak();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	if (colour_is_allowed() && start_color() == OK && use_default_colors() == OK)
		init_pair(RED_PAIR, COLOR_RED, -1);
}

void terminal_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
}

void put(int y, attr_t look, const char *format, ...)
{
	va_list arguments;
	char text[1024];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	attrset(look);
	for (const char *byte = text; *byte && getcury(stdscr) == y && getcurx(stdscr) < COLS - 1;
	     byte++)
		addch((unsigned char)*byte);
}

bool terminal_has_hung_up(void)
{
	return poll(&(struct pollfd){ .fd = STDIN_FILENO }, 1, 0) > 0;
}
