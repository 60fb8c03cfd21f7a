// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Turns a log, as it was saved or pasted, into its messages. */
#include <errno.h>
#include <string.h>

#include "formats.h"
#include "log.h"
#include "util/array.h"

#define ESCAPE '\033'
/* No message is nearly as long, nor a line of several. Longer lines are read in parts. */
#define LINE_SIZE (1 << 20)
/* The errors of other processes that may come between the two lines of one. */
#define MOST_INTERLEAVED 1024

struct reader {
	FILE *stream;
	struct error_log *log;
	char line[2 * LINE_SIZE];
	char next[LINE_SIZE];
	/* The first status that a line in no known format names, or 0. */
	uint32_t mentioned;
	/* Whether the first line is only a status. That counts if no other line follows. */
	bool is_status;
	uint32_t first_status;
	size_t lines;
};

static void skip_colour(FILE *stream)
{
	int byte = getc_unlocked(stream);

	if (byte == '[')
		do
			byte = getc_unlocked(stream);
		while (byte >= ' ' && byte < '@');
	if (byte < '@')
		ungetc(byte, stream);
}

/*
 * Leaves printable ASCII and single spaces. Dropping NULs makes UTF-16 readable. Returns false at
 * the end of the stream.
 */
static bool read_line(FILE *stream, char line[LINE_SIZE])
{
	size_t length = 0;
	int byte = 0;

	while (length < LINE_SIZE - 1 && (byte = getc_unlocked(stream)) != EOF && byte != '\n') {
		if (byte == ESCAPE)
			skip_colour(stream);
		else if (byte > ' ' && byte <= '~')
			line[length++] = (char)byte;
		else if (byte && length && line[length - 1] != ' ')
			line[length++] = ' ';
	}
	if (length && line[length - 1] == ' ')
		length--;
	line[length] = '\0';
	return length || byte != EOF;
}

static int add_error(struct error_log *log, const struct logged_error *error)
{
	struct logged_error *added;

	if (log->count == LOG_MAX_ERRORS)
		return E2BIG;
	added = APPEND(log->errors, log->count);
	if (!added)
		return ENOMEM;
	*added = *error;
	return 0;
}

static void add_detail(struct error_log *log, const char *line, const struct logged_error *origin)
{
	for (size_t back = 1; back <= log->count && back <= MOST_INTERLEAVED; back++) {
		struct logged_error *error = &log->errors[log->count - back];
		bool is_named = error->host[0] && origin->host[0];

		if (is_named && (strcmp(error->host, origin->host) != 0 ||
				 strcmp(error->pid, origin->pid) != 0))
			continue;
		if (error->writer == WRITER_UCX && !error->peer_qp[0])
			parse_detail(line, error);
		return;
	}
}

/* A line has several if it was given unquoted, or if two processes wrote at once. */
static int add_messages(struct error_log *log, const char *line, const char *message)
{
	const char *prefix = line;
	int result = 0;

	while (*message && !result) {
		const char *end = find_message_end(message);
		char *before = strndup(prefix, message - prefix);
		char *text = strndup(message, end - message);
		struct logged_error error;

		if (!before || !text)
			result = ENOMEM;
		else if (parse_message(before, text, &error))
			result = add_error(log, &error);
		free(before);
		free(text);
		prefix = message;
		message = end;
	}
	return result;
}

static int add_line(struct reader *reader)
{
	const char *message = find_message(reader->line);
	struct logged_error origin = {};

	if (!reader->log->count && !reader->mentioned)
		wc_status_search(reader->line, false, &reader->mentioned);
	if (reader->line[0] && !reader->lines++)
		reader->is_status = wc_status_parse(reader->line, &reader->first_status);
	if (message)
		return add_messages(reader->log, reader->line, message);
	if (is_detail(reader->line, &origin))
		add_detail(reader->log, reader->line, &origin);
	return 0;
}

static int read_lines(struct reader *reader)
{
	while (read_line(reader->stream, reader->next)) {
		size_t length = strlen(reader->line);

		if (length >= LINE_SIZE || !is_wrapped(reader->line, reader->next)) {
			int error = add_line(reader);

			if (error)
				return error;
			length = 0;
		}
		memcpy(reader->line + length, reader->next, strlen(reader->next) + 1);
	}
	return ferror(reader->stream) ? errno : add_line(reader);
}

int log_read(FILE *stream, struct error_log *log)
{
	struct reader *reader = prepare_formats() ? calloc(1, sizeof(*reader)) : NULL;
	int error;

	*log = (struct error_log){};
	if (!reader)
		return ENOMEM;
	reader->stream = stream;
	reader->log = log;
	error = read_lines(reader);
	if (reader->lines == 1 && reader->is_status && wc_status_get(reader->first_status))
		reader->mentioned = reader->first_status;
	log->is_mention = !error && !log->count && reader->mentioned;
	if (log->is_mention)
		error = add_error(log, &(struct logged_error){ .status = reader->mentioned });
	free(reader);
	return error;
}
