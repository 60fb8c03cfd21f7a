// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The patterns cover NCCL up to 2.30, and UCX 1.3 to 1.22. Spaces in them are optional where a
 * terminal may have broken the line.
 */
#include <arpa/inet.h>
#include <infiniband/verbs.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats.h"

#define ADDRESS "([0-9a-f]*[:.][0-9a-f:.]*[0-9a-f:])"

#define ORIGIN_REACH 1024

/* How each kind of message starts. */
#define NCCL_WORDS "Got ?completion ?(from ?peer|with ?error ?[0-9]|with ?status)"
#define UCX_WORDS                                      \
	"(Error on [^(]{1,100}|on [^ ]+ )?\\(synd 0x|" \
	"([Ss]end|[Rr]eceive) completion[^ ]* (\\(wr_id=[^ ]+ )?with error"
#define PERFTEST_WORDS "Failed status ([0-9]+):"
#define CALL_WORDS "(Call to )?ibv_[a-z0-9_]+(\\([^)]*\\))? failed|error modifying QP to"

enum pattern {
	START,
	NCCL_START,
	CALL_START,
	ORIGIN,
	NCCL_STATUS,
	NCCL_PEER,
	NCCL_OPERATION,
	NCCL_GID,
	NCCL_PEER_GID,
	NCCL_DEVICE,
	NCCL_REST,
	NCCL_TAIL,
	VENDOR_DECIMAL,
	VENDOR_HEX,
	SYNDROME,
	PERFTEST_STATUS,
	UCX_DEVICE,
	UCX_DETAIL,
	UCX_QP,
	UCX_OPERATION,
	UCX_PEER_GID,
	UCX_PEER_LID,
	UCX_PEER_QP,
	PATTERNS,
};

static const char *const sources[PATTERNS] = {
	[START] = NCCL_WORDS "|" UCX_WORDS "|" PERFTEST_WORDS "|" CALL_WORDS,
	[NCCL_START] = "^(" NCCL_WORDS ")",
	[CALL_START] = "^(" CALL_WORDS ")",
	[ORIGIN] = "([A-Za-z0-9][A-Za-z0-9_.-]*):([0-9]+) ?:[0-9]+( \\[[0-9]+\\]|(:[0-9]+)?\\])",
	[NCCL_STATUS] = "with ?(error ?|status ?= ?)([A-Z_]+ ?\\()?([0-9]+)",
	[NCCL_PEER] = "peer ?([A-Za-z0-9_.:%-]+)(<|&lt;| with)",
	[NCCL_OPERATION] = "\\((Send|Recv|Flush|IPut)\\)",
	[NCCL_GID] = "localGid ?" ADDRESS,
	[NCCL_PEER_GID] = "remote(Gids?| GID) ?" ADDRESS,
	[NCCL_DEVICE] = "(hca|on dev) ([A-Za-z0-9_.-]+)",
	[NCCL_REST] = "opcode[ =][0-9I]|len[ =][0-9]+,? vendor|vendor[ _]err|"
		      "^[a-z_ ]*[ =]?[0-9]+( \\([A-Z]| +hca| localGid)",
	[NCCL_TAIL] = "^[0-9]* ?(\\((Send|Recv|Flush|IPut)\\)|localGid)|"
		      "^[0-9a-f:.]* ?(remoteGid|hca )|^[0-9a-f:.]+$",
	[VENDOR_DECIMAL] = "vendor ?(err ?|_err=)([0-9]+)",
	[VENDOR_HEX] = "(vend|vendor_err|syndrome?) (0x[0-9a-f]+)",
	[SYNDROME] = "\\(synd (0x[0-9a-f]+) ",
	[PERFTEST_STATUS] = "^" PERFTEST_WORDS,
	[UCX_DEVICE] = "on ([A-Za-z0-9_.-]+)(:[0-9]|/0x)",
	[UCX_DETAIL] = "QP 0x[0-9a-f]+ wqe\\[[0-9]+\\]:|\\[rqpn 0x",
	[UCX_QP] = "(QP|qpn?) (0x[0-9a-f]+) ?(wqe|wrid|:)",
	[UCX_OPERATION] = "(\\]: |opcode )([A-Z][A-Z_]+)( |$)",
	[UCX_PEER_GID] = "dgid[ =]" ADDRESS,
	[UCX_PEER_LID] = "[rd]lid[ =]([1-9][0-9]*)",
	[UCX_PEER_QP] = "rqpn (0x[0-9a-f]+)",
};

static regex_t patterns[PATTERNS];

bool prepare_formats(void)
{
	static size_t compiled;

	for (; compiled < PATTERNS; compiled++)
		if (regcomp(&patterns[compiled], sources[compiled], REG_EXTENDED))
			return false;
	return true;
}

static bool matches(enum pattern pattern, const char *text)
{
	return !regexec(&patterns[pattern], text, 0, NULL, 0);
}

/* Copies that group of the first match. Otherwise, or if it does not fit, @field stays as it is. */
static bool take(enum pattern pattern, size_t group, const char *text, char field[LOG_FIELD_SIZE])
{
	regmatch_t found[4];
	int length;

	if (regexec(&patterns[pattern], text, group + 1, found, 0))
		return false;
	length = found[group].rm_eo - found[group].rm_so;
	if (length >= LOG_FIELD_SIZE)
		return false;
	snprintf(field, LOG_FIELD_SIZE, "%.*s", length, text + found[group].rm_so);
	return true;
}

static bool take_number(enum pattern pattern, size_t group, const char *text, uint32_t *number)
{
	char digits[LOG_FIELD_SIZE];
	unsigned long long value;

	if (!take(pattern, group, text, digits))
		return false;
	value = strtoull(digits, NULL, strchr(digits, 'x') ? 16 : 10);
	*number = value;
	return value <= UINT32_MAX;
}

const char *find_message(const char *text)
{
	regmatch_t found;

	/* Nearly all lines of a log are about something else, and this is much quicker. */
	if (!strstr(text, "ompletion") && !strstr(text, "(synd") && !strstr(text, "ailed") &&
	    !strstr(text, "modifying"))
		return NULL;
	return regexec(&patterns[START], text, 1, &found, 0) ? NULL : text + found.rm_so;
}

const char *find_message_end(const char *message)
{
	const char *next = NULL;
	regmatch_t start;

	if (!regexec(&patterns[START], message, 1, &start, 0))
		next = find_message(message + start.rm_eo);
	return next ?: message + strlen(message);
}

/* It looks only at the end of @text, since the time grows with the square of a word's length. */
static void parse_origin(const char *text, struct logged_error *error)
{
	size_t length = strlen(text);

	if (length > ORIGIN_REACH)
		text += length - ORIGIN_REACH;
	take(ORIGIN, 1, text, error->host);
	take(ORIGIN, 2, text, error->pid);
}

static void take_gid(enum pattern pattern, size_t group, const char *text,
		     char field[LOG_FIELD_SIZE])
{
	static const char mapped[] = "::ffff:";
	char gid[LOG_FIELD_SIZE];
	struct in6_addr address;

	/* People cut addresses out of what they paste. */
	if (!take(pattern, group, text, gid) || inet_pton(AF_INET6, gid, &address) != 1 ||
	    IN6_IS_ADDR_UNSPECIFIED(&address))
		return;
	snprintf(field, LOG_FIELD_SIZE, "%s",
		 strncmp(gid, mapped, strlen(mapped)) ? gid : gid + strlen(mapped));
}

/* With an error, only the status and the vendor's code are valid, and not "opcode" or "len". */
static bool parse_nccl(const char *message, struct logged_error *error)
{
	error->writer = WRITER_NCCL;
	error->has_vendor_code = take_number(VENDOR_DECIMAL, 2, message, &error->vendor_code);
	take(NCCL_PEER, 1, message, error->peer);
	take(NCCL_OPERATION, 1, message, error->operation);
	take(NCCL_DEVICE, 2, message, error->device);
	take_gid(NCCL_GID, 1, message, error->gid);
	take_gid(NCCL_PEER_GID, 2, message, error->peer_gid);
	return take_number(NCCL_STATUS, 3, message, &error->status);
}

bool is_detail(const char *line, struct logged_error *origin)
{
	if ((!strstr(line, "wqe[") && !strstr(line, "[rqpn")) || !matches(UCX_DETAIL, line))
		return false;
	parse_origin(line, origin);
	return true;
}

void parse_detail(const char *line, struct logged_error *error)
{
	char lid[LOG_FIELD_SIZE];

	take(UCX_QP, 2, line, error->qp);
	take(UCX_OPERATION, 2, line, error->operation);
	take(UCX_PEER_QP, 1, line, error->peer_qp);
	/* On RoCE, the place of the LID holds a UDP port. */
	take_gid(UCX_PEER_GID, 1, line, error->peer);
	if (!error->peer[0] && take(UCX_PEER_LID, 1, line, lid))
		snprintf(error->peer, sizeof(error->peer), "lid%.5s", lid);
}

/* UCX polls mlx5's queues itself, and prints the card's number for the status. */
static bool parse_syndrome(const char *message, struct logged_error *error)
{
	uint32_t syndrome;

	if (!take_number(SYNDROME, 1, message, &syndrome))
		return false;
	error->vendor = VENDOR_MELLANOX;
	error->status = mlx5_status_of(syndrome);
	return true;
}

static bool parse_ucx(const char *message, struct logged_error *error)
{
	error->writer = WRITER_UCX;
	error->has_vendor_code = take_number(VENDOR_HEX, 2, message, &error->vendor_code);
	take(UCX_DEVICE, 1, message, error->device);
	parse_detail(message, error);
	return parse_syndrome(message, error) || wc_status_search(message, true, &error->status);
}

static bool parse_call(const char *message, struct logged_error *error)
{
	error->call = call_failure_search(message);
	if (!strncmp(message, "Call to", strlen("Call to")))
		error->writer = WRITER_NCCL;
	take(NCCL_DEVICE, 2, message, error->device);
	take_gid(NCCL_PEER_GID, 2, message, error->peer);
	return error->call;
}

static bool parse_completion(const char *message, struct logged_error *error)
{
	if (matches(NCCL_START, message))
		return parse_nccl(message, error);
	if (!matches(PERFTEST_STATUS, message))
		return parse_ucx(message, error);
	error->has_vendor_code = take_number(VENDOR_HEX, 2, message, &error->vendor_code);
	return take_number(PERFTEST_STATUS, 1, message, &error->status);
}

bool parse_message(const char *prefix, const char *message, struct logged_error *error)
{
	*error = (struct logged_error){};
	parse_origin(prefix, error);
	if (matches(CALL_START, message))
		return parse_call(message, error);
	if (!parse_completion(message, error))
		return false;
	if (!error->vendor)
		error->vendor = vendor_identify(0, error->device);
	return error->status != IBV_WC_SUCCESS;
}

bool is_wrapped(const char *line, const char *next)
{
	const char *message = find_message(line);

	if (message ? !matches(NCCL_START, message) : !strstr(line, "WARN NET/"))
		return false;
	if (strlen(next) > ORIGIN_REACH || find_message(next) || matches(ORIGIN, next))
		return false;
	if (message && matches(NCCL_TAIL, next))
		return true;
	/* A line that was cut after its status must not get the digits of the next one's rank. */
	return !matches(VENDOR_DECIMAL, line) && matches(NCCL_REST, next);
}
