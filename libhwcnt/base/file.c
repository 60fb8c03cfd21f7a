// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>

#include "file.h"
#include "util.h"

int read_text_file(int parent_fd, const char *path, char text[TEXT_FILE_SIZE])
{
	int fd = openat(parent_fd, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, TEXT_FILE_SIZE - 1);
	int error = length < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	while (length > 0 && isspace((unsigned char)text[length - 1]))
		length--;
	text[length < 0 ? 0 : length] = '\0';
	return length > 0 && memchr(text, '\0', length) ? EILSEQ : error;
}

bool read_file_start(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	if (fd < 0)
		return false;
	length = read(fd, text, size - 1);
	close(fd);
	text[length > 0 ? length : 0] = '\0';
	return length > 0;
}

bool parse_decimal(const char *text, uint64_t *number)
{
	char *end;

	text += strspn(text, " \t");
	errno = 0;
	*number = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

/* strerror() may follow the locale, and reuse its buffer. */
const char *error_reason(int error)
{
	const char *reason = "Unknown error";
	locale_t locale = newlocale(LC_ALL_MASK, "C", NULL);
	char buffer[1];

	if (!locale)
		return reason;
	/* glibc uses the buffer only for a number that has no constant text. */
	if (strerror_r(error, buffer, sizeof(buffer)) != buffer)
		reason = strerror_l(error, locale);
	freelocale(locale);
	return reason;
}
