/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Checks users against a file of NAME:HASH lines, and follows that file. */
#ifndef HWCNT_PASSWORDS_H
#define HWCNT_PASSWORDS_H

enum admission {
	ADMITTED,
	REFUSED,
	/* Not checked, since wrong passwords have used up their share of the time. */
	POSTPONED,
};

struct passwords;

/* Exits if the file is of no use. */
struct passwords *passwords_open(const char *path);
void passwords_close(struct passwords *passwords);
enum admission passwords_check(struct passwords *passwords, const char *name, const char *password);

#endif
