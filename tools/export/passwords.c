// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <crypt.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <utlist.h>

#include "common/output.h"
#include "common/text.h"
#include "common/ticker.h"
#include "passwords.h"
#include "stamp.h"
#include "util/byte_order_mark.h"

#define DIGEST_SIZE 32
/* Each line costs a slow hash, so a file that is meant for this is far smaller. */
#define MAX_KIB 64
#define MAX_SIZE ((size_t)MAX_KIB << 10)
/*
 * A hash is slow by design. Wrong passwords get half a second at once, and then a tenth of the
 * time.
 */
#define FAILURE_WEIGHT 10
#define MAX_DEBT_NS (FAILURE_WEIGHT * NS_PER_SECOND / 2)

struct user {
	char *name;
	const char *hash; /* in the memory of @name */
	/* A quick digest of the password that matched, so that only the first scrape is slow. */
	bool has_digest;
	unsigned char digest[DIGEST_SIZE];
	struct user *next;
};

struct passwords {
	const char *path;
	struct stat stamp;
	struct user *users;
	uint64_t debt_ends_ns;
	unsigned char digest_key[DIGEST_SIZE];
	struct crypt_data scratch;
};

static void forget_users(struct passwords *passwords)
{
	while (passwords->users) {
		struct user *user = passwords->users;

		passwords->users = user->next;
		free(user->name);
		free(user);
	}
}

static struct user *find_user(const struct passwords *passwords, const char *name)
{
	struct user *user = passwords->users;

	while (user && strcmp(user->name, name) != 0)
		user = user->next;
	return user;
}

/* Returns NULL unless the result is as long as @hash, which a hash that was cut short is not. */
static const char *hash_like(struct passwords *passwords, const char *password, const char *hash)
{
	const char *result =
		crypt_rn(password, hash, &passwords->scratch, sizeof(passwords->scratch));

	return result && strlen(result) == strlen(hash) ? result : NULL;
}

/* Returns what is wrong with @line, or NULL. */
static const char *add_user(struct passwords *passwords, char *line)
{
	size_t length = strlen(line);
	struct user *user;
	char *hash;

	while (length && strchr(" \t\r\n", line[length - 1]))
		line[--length] = '\0';
	if (!length || *line == '#')
		return NULL;
	hash = strchr(line, ':');
	if (!hash || hash == line)
		return "this is not NAME:HASH";
	*hash++ = '\0';
	/* Without the '$', a password in the clear could pass for a hash of DES. */
	if (*hash != '$' || !hash_like(passwords, "", hash))
		return "this is no hash of crypt(3); make one with 'htpasswd -nB' or 'openssl passwd -6'";
	if (find_user(passwords, line))
		return "this user is on an earlier line too";
	user = must(calloc(1, sizeof(*user)));
	user->name = memcpy(must(malloc(length + 1)), line, length + 1);
	user->hash = user->name + (hash - line);
	LL_PREPEND(passwords->users, user);
	return NULL;
}

/* Returns the text, which the caller frees, or NULL after a warning. */
static char *read_text(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = must(calloc(MAX_SIZE + 2, 1));
	size_t length = file ? fread(text, 1, MAX_SIZE + 1, file) : 0;
	bool is_sound = false;

	if (!file || ferror(file))
		warn("%s", text_printable(path).chars);
	else if (length > MAX_SIZE)
		warnx("%s: larger than %d KiB", text_printable(path).chars, MAX_KIB);
	else if (strlen(text) != length)
		warnx("%s: it has NUL bytes, as UTF-16 does; save it as UTF-8",
		      text_printable(path).chars);
	else
		is_sound = true;
	if (file)
		fclose(file);
	if (is_sound)
		return text;
	free(text);
	return NULL;
}

/* A failure leaves no user, since the change may have been meant to remove one. */
static bool read_users(struct passwords *passwords)
{
	struct text path = text_printable(passwords->path);
	char *text = read_text(passwords->path), *rest;
	const char *fault = NULL;
	int number = 0;

	forget_users(passwords);
	if (!text)
		return false;
	rest = text + byte_order_mark_length(text);
	for (; rest && !fault; number++)
		fault = add_user(passwords, strsep(&rest, strchr(rest, '\n') ? "\n" : "\r"));
	if (fault) {
		warnx("%s:%d: %s", path.chars, number, fault);
		forget_users(passwords);
	} else if (!passwords->users) {
		warnx("%s has no user", path.chars);
	}
	free(text);
	return passwords->users;
}

struct passwords *passwords_open(const char *path)
{
	struct passwords *passwords = must(calloc(1, sizeof(*passwords)));

	passwords->path = path;
	if (gnutls_rnd(GNUTLS_RND_KEY, passwords->digest_key, DIGEST_SIZE))
		errx(EXIT_FAILURE, "cannot get random numbers");
	stamp_renew(&passwords->stamp, path);
	if (!read_users(passwords))
		exit(EXIT_FAILURE);
	return passwords;
}

void passwords_close(struct passwords *passwords)
{
	if (passwords)
		forget_users(passwords);
	free(passwords);
}

enum admission passwords_check(struct passwords *passwords, const char *name, const char *password)
{
	unsigned char digest[DIGEST_SIZE];
	const char *result;
	struct user *user;
	uint64_t start_ns;

	if (stamp_renew(&passwords->stamp, passwords->path) && !read_users(passwords))
		warnx("nobody is let in until that is mended");
	if (!passwords->users || gnutls_hmac_fast(GNUTLS_MAC_SHA256, passwords->digest_key,
						  DIGEST_SIZE, password, strlen(password), digest))
		return REFUSED;
	user = find_user(passwords, name);
	if (user && user->has_digest && !gnutls_memcmp(user->digest, digest, DIGEST_SIZE))
		return ADMITTED;

	start_ns = monotonic_ns();
	if (passwords->debt_ends_ns > start_ns + MAX_DEBT_NS)
		return POSTPONED;
	/* An unknown name costs a hash too, so that the time does not tell which names exist. */
	result = hash_like(passwords, password, user ? user->hash : passwords->users->hash);
	if (user && result && !gnutls_memcmp(result, user->hash, strlen(result))) {
		memcpy(user->digest, digest, DIGEST_SIZE);
		user->has_digest = true;
		return ADMITTED;
	}
	if (passwords->debt_ends_ns < start_ns)
		passwords->debt_ends_ns = start_ns;
	passwords->debt_ends_ns += FAILURE_WEIGHT * (monotonic_ns() - start_ns);
	return REFUSED;
}
