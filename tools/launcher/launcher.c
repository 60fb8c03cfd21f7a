// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <uthash.h>

#include "common/exit_status.h"
#include "common/output.h"
#include "common/text.h"
#include "common/ticker.h"
#include "launcher.h"
#include "lines.h"
#include "message.h"
#include "process.h"
#include "roster.h"
#include "util/array.h"

/* A launcher that reads its input through a buffer passes nothing on until that is full. */
#define INPUT_BLOCK 65536
/* Not many more, since srun keeps only a few megabytes for a host that has stopped reading. */
#define INPUTS_IN_LIFETIME 3
#define LAST_LINES 8
/* ssh may leave a master process behind, which holds standard error open. */
#define LAST_ERRORS_NS (NS_PER_SECOND / 4)

struct agent {
	struct sender sender;
	struct receiver receiver;
	size_t host; /* NO_HOST until its hello, and for one that was not asked for */
	size_t label; /* the host that the launcher's prefix names, or NO_HOST */
	UT_hash_handle hh;
};

struct host {
	struct agent *agent;
	char *failure;
	/* The last two lines of the launcher about it: the cause, and often an exit status. */
	char *said[2];
};

struct launcher {
	struct launch launch;
	struct process process;
	struct roster roster;
	struct host *hosts;
	struct agent *agents;
	struct lines output, errors;
	uint64_t output_end_ns;
	struct text last_lines[LAST_LINES];
	size_t line_count;

	struct launcher_event *events;
	size_t event_count, events_taken;
	char *taken_data;

	struct sender to_all;
	FILE *input;
	char *input_data;
	size_t input_size, input_sent;
	uint64_t input_due_ns; /* when the agents need to hear that this process still runs */
	sighandler_t on_sigpipe;
};

static void add_event(struct launcher *launcher, struct launcher_event event)
{
	struct launcher_event *added = must(APPEND(launcher->events, launcher->event_count));

	*added = event;
}

static void lose(struct launcher *launcher, size_t host, const char *why)
{
	if (launcher->hosts[host].failure)
		return;
	launcher->hosts[host].failure = must(strdup(why));
	add_event(launcher, (struct launcher_event){ .type = LAUNCHER_LOST, .host = host });
}

static void on_text(void *context, const char *line)
{
	struct launcher *launcher = context;
	const char *rest;
	size_t index = roster_find_label(&launcher->roster, line, &rest);
	struct host *host;

	/* Each agent starts with an empty line, and those would crowd the causes out. */
	if (index != NO_HOST && !*rest)
		return;
	launcher->last_lines[launcher->line_count++ % LAST_LINES] = text_printable(line);
	if (index == NO_HOST)
		return;
	host = &launcher->hosts[index];
	free(host->said[0]);
	host->said[0] = host->said[1];
	host->said[1] = must(strdup(text_printable(rest).chars));
}

static size_t identify(const struct launcher *launcher, const char *names, const char *end)
{
	size_t host = NO_HOST;

	for (const char *name = names; name < end && host == NO_HOST; name += strlen(name) + 1) {
		host = roster_find(&launcher->roster, name);
		if (host == NO_HOST)
			host = roster_find_by_short_name(&launcher->roster, name);
	}
	return host;
}

static void on_hello(struct launcher *launcher, struct agent *agent, const char *hello, size_t size)
{
	const char *names = hello + MIN(strlen(hello) + 1, size);
	size_t host = agent->label;

	if (host == NO_HOST)
		host = identify(launcher, names, hello + size);
	if (host == NO_HOST) {
		on_text(launcher,
			text_format("a host called %s answered, which --hosts does not list", names)
				.chars);
		return;
	}
	/* srun may start several tasks on a host. */
	if (launcher->hosts[host].agent)
		return;
	launcher->hosts[host].agent = agent;
	agent->host = host;
	if (!strcmp(hello, HWCNT_VERSION))
		add_event(launcher,
			  (struct launcher_event){ .type = LAUNCHER_JOINED, .host = host });
	else
		lose(launcher, host,
		     text_format("has hwcnt %s, and not " HWCNT_VERSION,
				 text_printable(hello).chars)
			     .chars);
}

static size_t find_label(const struct launcher *launcher, const char *prefix)
{
	size_t host = NO_HOST, later;

	/* "srun --label" puts a task's number there, which a host may have for its name. */
	if (!prefix[strspn(prefix, " 0123456789:")])
		return NO_HOST;
	/* All but the last are of other hosts' lines, which were split. */
	while ((later = roster_find_label(&launcher->roster, prefix, &prefix)) != NO_HOST)
		host = later;
	return host;
}

static struct agent *find_agent(struct launcher *launcher, uint64_t id, const char *prefix)
{
	struct agent *agent;

	HASH_FIND(hh, launcher->agents, &id, sizeof(id), agent);
	if (agent)
		return agent;
	agent = must(calloc(1, sizeof(*agent)));
	agent->sender.agent = id;
	agent->host = NO_HOST;
	agent->label = find_label(launcher, prefix);
	HASH_ADD(hh, launcher->agents, sender.agent, sizeof(id), agent);
	return agent;
}

static void on_frame(void *context, const struct frame *frame, const char *prefix)
{
	struct launcher *launcher = context;
	struct agent *agent;
	char *data;
	size_t size;

	/* A pty echoes the input. */
	if (frame->type == FRAME_TO_AGENT)
		return;
	agent = find_agent(launcher, le64toh(frame->agent), prefix);
	data = message_add_frame(&agent->receiver, frame, &size);
	if (agent->host == NO_HOST) {
		if (data && frame->type == FRAME_HELLO)
			on_hello(launcher, agent, data, size);
	} else if (agent->receiver.is_damaged) {
		lose(launcher, agent->host, "answered, but the launcher lost a part of that");
	} else if (data && frame->type == FRAME_FAILURE) {
		lose(launcher, agent->host,
		     text_format("failed: %s", text_printable(data).chars).chars);
	} else if (data && !launcher->hosts[agent->host].failure) {
		add_event(launcher,
			  (struct launcher_event){ LAUNCHER_MESSAGE, agent->host, data, size });
		return;
	}
	free(data);
}

static void open_input(struct launcher *launcher)
{
	launcher->input = must(open_memstream(&launcher->input_data, &launcher->input_size));
	launcher->input_size = launcher->input_sent = 0;
	launcher->input_due_ns = monotonic_ns() + launcher->launch.lifetime_ns / INPUTS_IN_LIFETIME;
}

static void close_input(struct launcher *launcher)
{
	fclose(launcher->input);
	free(launcher->input_data);
}

struct launcher *launcher_start(const struct launch *launch)
{
	struct roster roster;
	struct launcher *launcher;

	if (!launch->command[strspn(launch->command, " \t\r\n")])
		errx(EXIT_USAGE, "--launch: name a launcher, such as 'clush -w {}'");
	roster = roster_create(launch->hosts, launch->host_count);
	launcher = must(calloc(1, sizeof(*launcher)));
	launcher->launch = *launch;
	launcher->roster = roster;
	launcher->hosts = must(calloc(launch->host_count + 1, sizeof(*launcher->hosts)));
	launcher->output.on_frame = launcher->errors.on_frame = on_frame;
	launcher->output.on_text = launcher->errors.on_text = on_text;
	launcher->output.context = launcher->errors.context = launcher;
	launcher->process = process_start(launch);
	launcher->on_sigpipe = signal(SIGPIPE, SIG_IGN);
	open_input(launcher);
	return launcher;
}

void launcher_send(struct launcher *launcher, size_t host, const void *data, size_t size)
{
	struct sender *sender = &launcher->to_all;

	if (host != ALL_HOSTS)
		sender = &launcher->hosts[host].agent->sender;
	message_write(sender, FRAME_TO_AGENT, data, size, launcher->input);
}

static void fill_input_block(struct launcher *launcher)
{
	for (long size = ftell(launcher->input); size % INPUT_BLOCK; size++)
		fputc('\n', launcher->input);
	if (fflush(launcher->input) || ferror(launcher->input))
		errx(EXIT_FAILURE, "out of memory");
}

static void write_input(struct launcher *launcher)
{
	ssize_t size = write(launcher->process.streams[STDIN_FILENO],
			     launcher->input_data + launcher->input_sent,
			     launcher->input_size - launcher->input_sent);

	if (size >= 0)
		launcher->input_sent += size;
	else if (errno != EAGAIN && errno != EINTR)
		process_close(&launcher->process, STDIN_FILENO);
	if (launcher->input_sent == launcher->input_size) {
		close_input(launcher);
		open_input(launcher);
	}
}

static void read_stream(struct launcher *launcher, int stream, struct lines *lines)
{
	char buffer[65536];
	ssize_t size = read(launcher->process.streams[stream], buffer, sizeof(buffer));

	if (size > 0) {
		lines_feed(lines, buffer, size);
	} else if (!size || (errno != EAGAIN && errno != EINTR)) {
		lines_feed(lines, "\n", 1);
		process_close(&launcher->process, stream);
		if (stream == STDOUT_FILENO)
			launcher->output_end_ns = monotonic_ns();
	}
}

/* Returns when it is to be called again. */
static uint64_t keep_agents_alive(struct launcher *launcher, uint64_t now_ns)
{
	if (!launcher->launch.has_input || launcher->input_sent < launcher->input_size)
		return UINT64_MAX;
	if (now_ns < launcher->input_due_ns)
		return launcher->input_due_ns;
	fputc('\n', launcher->input);
	fill_input_block(launcher);
	return UINT64_MAX;
}

/* Returns false if there is nothing more to wait for. */
static bool exchange(struct launcher *launcher, uint64_t deadline_ns)
{
	const int *streams = launcher->process.streams;
	uint64_t now_ns = monotonic_ns(), next_ns = keep_agents_alive(launcher, now_ns);
	bool has_input = launcher->input_sent < launcher->input_size;
	struct pollfd fds[] = {
		{ .fd = has_input ? streams[STDIN_FILENO] : -1, .events = POLLOUT },
		{ .fd = streams[STDOUT_FILENO], .events = POLLIN },
		{ .fd = streams[STDERR_FILENO], .events = POLLIN },
	};
	struct timespec timeout;

	if (launcher->output_end_ns)
		deadline_ns = MIN(deadline_ns, launcher->output_end_ns + LAST_ERRORS_NS);
	if (now_ns >= deadline_ns || (streams[STDOUT_FILENO] < 0 && streams[STDERR_FILENO] < 0))
		return false;
	timeout = as_timespec(MIN(deadline_ns, next_ns) - now_ns);
	if (ppoll(fds, 3, &timeout, NULL) < 0 && errno != EINTR)
		err(EXIT_FAILURE, "cannot wait for the launcher");
	if (fds[STDIN_FILENO].revents)
		write_input(launcher);
	if (fds[STDOUT_FILENO].revents)
		read_stream(launcher, STDOUT_FILENO, &launcher->output);
	if (fds[STDERR_FILENO].revents)
		read_stream(launcher, STDERR_FILENO, &launcher->errors);
	return true;
}

bool launcher_wait(struct launcher *launcher, uint64_t deadline_ns, struct launcher_event *event)
{
	free(launcher->taken_data);
	launcher->taken_data = NULL;
	if (launcher->events_taken == launcher->event_count) {
		launcher->events_taken = launcher->event_count = 0;
		fill_input_block(launcher);
	}
	while (!launcher->event_count)
		if (!exchange(launcher, deadline_ns))
			return false;
	*event = launcher->events[launcher->events_taken++];
	launcher->taken_data = event->data;
	return true;
}

static bool is_input_stalled(const struct launcher *launcher)
{
	return launcher->process.streams[STDIN_FILENO] >= 0 &&
	       launcher->input_sent < launcher->input_size;
}

char *launcher_explain(const struct launcher *launcher, size_t host)
{
	const struct host *known = &launcher->hosts[host];
	const char *what = "did not answer in time";
	char *text;

	if (known->failure)
		return must(strdup(known->failure));
	if (known->agent && launcher->output_end_ns)
		what = "started hwcnt, which ended without an answer";
	else if (known->agent && is_input_stalled(launcher))
		return must(strdup("may be sound, but the launcher stopped taking input, as srun "
				   "does when any one host stops reading it"));
	else if (known->agent)
		return must(strdup("started hwcnt, which did not answer in time"));
	else if (launcher->output_end_ns)
		what = "did not answer";
	if (!known->said[1])
		return must(strdup(what));
	if (asprintf(&text, "%s; the launcher said \"%s%s%s\"", what, known->said[0] ?: "",
		     known->said[0] ? "; " : "", known->said[1]) < 0)
		errx(EXIT_FAILURE, "out of memory");
	return text;
}

void launcher_report(const struct launcher *launcher)
{
	size_t count = launcher->line_count, joined = 0;

	while (joined < launcher->launch.host_count && launcher->hosts[joined].agent)
		joined++;
	if (joined == launcher->launch.host_count)
		return;
	for (size_t i = count - MIN(count, LAST_LINES); i < count; i++)
		warnx("launcher: %s", launcher->last_lines[i % LAST_LINES].chars);
}

void launcher_finish(struct launcher *launcher)
{
	struct agent *agent = launcher->agents, *next;

	process_stop(&launcher->process);
	signal(SIGPIPE, launcher->on_sigpipe);
	HASH_CLEAR(hh, launcher->agents);
	for (; agent; agent = next) {
		next = agent->hh.next;
		receiver_finish(&agent->receiver);
		free(agent);
	}
	for (size_t i = 0; i < launcher->launch.host_count; i++) {
		free(launcher->hosts[i].failure);
		free(launcher->hosts[i].said[0]);
		free(launcher->hosts[i].said[1]);
	}
	for (size_t i = launcher->events_taken; i < launcher->event_count; i++)
		free(launcher->events[i].data);
	close_input(launcher);
	roster_finish(&launcher->roster);
	free(launcher->taken_data);
	free(launcher->events);
	free(launcher->hosts);
	free(launcher);
}
