// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdarg.h>

#include "finding.h"

struct copier {
	struct finding *finding;
	bool has_failed;
};

static void *own(struct copier *copier, void *block)
{
	struct finding *finding = copier->finding;
	void **slot = block ? APPEND(finding->blocks, finding->block_count) : NULL;

	if (!slot) {
		copier->has_failed = true;
		free(block);
		return NULL;
	}
	*slot = block;
	return block;
}

static const char *copy_text(struct copier *copier, const char *text)
{
	return text ? own(copier, strdup(text)) : NULL;
}

static const char *const *copy_list(struct copier *copier, const char *const *list)
{
	const char **copy;
	size_t count = 0;

	if (!list)
		return NULL;
	while (list[count])
		count++;
	copy = own(copier, calloc(count + 1, sizeof(*copy)));
	for (size_t i = 0; copy && i < count; i++)
		copy[i] = copy_text(copier, list[i]);
	return copy;
}

static const struct hwcnt_hop *copy_links(struct copier *copier, const struct hwcnt_hop *links)
{
	struct hwcnt_hop *copy;
	size_t count = 0;

	if (!links)
		return NULL;
	while (links[count].from)
		count++;
	copy = own(copier, calloc(count + 1, sizeof(*copy)));
	for (size_t i = 0; copy && i < count; i++)
		copy[i] = (struct hwcnt_hop){ copy_list(copier, links[i].from),
					      copy_list(copier, links[i].to) };
	return copy;
}

static void write_port(const char *device, uint32_t port, FILE *out)
{
	fputs(device, out);
	if (port != HWCNT_NO_PORT)
		fprintf(out, "/%u", port);
}

static void write_endpoint(const struct hwcnt_endpoint *endpoint, FILE *out)
{
	if (endpoint->qp)
		fprintf(out, "%s/%u", endpoint->address, endpoint->qp);
	else
		fprintf(out, "%s/?", endpoint->address);
}

static void write_connection(const struct hwcnt_finding *finding, FILE *out)
{
	const struct hwcnt_endpoint *requester = &finding->requester;

	if (requester->address)
		write_endpoint(requester, out);
	else if (requester->qp)
		fprintf(out, "QP %u", requester->qp);
	else
		fputs("capture", out);
	if (finding->responder.address) {
		fputs(" -> ", out);
		write_endpoint(&finding->responder, out);
	}
}

static void write_hosts(struct copier *copier, const struct hwcnt_finding *finding, FILE *out)
{
	const char *list = own(copier, hwcnt_hosts_fold(finding->hosts));

	if (list)
		fputs(list, out);
	if (finding->device) {
		putc(' ', out);
		write_port(finding->device, finding->port, out);
	}
}

static void write_place(struct copier *copier, const struct hwcnt_finding *finding, FILE *out)
{
	switch (finding->subject) {
	case HWCNT_SUBJECT_PORT:
		if (finding->device)
			write_port(finding->device, finding->port, out);
		else
			fputs("host", out);
		break;
	case HWCNT_SUBJECT_CABLE:
		write_port(finding->node, finding->port, out);
		if (finding->peer_node) {
			fputs(" - ", out);
			write_port(finding->peer_node, finding->peer_port, out);
		}
		break;
	case HWCNT_SUBJECT_CONNECTION:
		write_connection(finding, out);
		break;
	case HWCNT_SUBJECT_HOSTS:
		write_hosts(copier, finding, out);
		break;
	case HWCNT_SUBJECT_LINKS:
		for (const struct hwcnt_hop *link = finding->links; link->from; link++)
			fprintf(out, "%s%s -> %s", link > finding->links ? " or " : "",
				link->from[0] ? link->from[0] : "?",
				link->to[0] ? link->to[0] : "?");
		break;
	}
}

static const char *make_place(struct copier *copier, const struct hwcnt_finding *draft)
{
	char *place = NULL;
	size_t length;
	FILE *out = open_memstream(&place, &length);

	if (out) {
		write_place(copier, draft, out);
		copier->has_failed |= ferror(out) != 0;
		copier->has_failed |= fclose(out) != 0;
	}
	return own(copier, place);
}

bool finding_copy(struct finding *finding, const struct hwcnt_finding *draft)
{
	struct hwcnt_finding *copy = &finding->public;
	struct copier copier = { finding, false };
	const char **const texts[] = {
		&copy->cause,
		&copy->text,
		&copy->advice,
		&copy->device,
		&copy->node,
		&copy->peer_device,
		&copy->peer_node,
		&copy->place,
		&copy->requester.address,
		&copy->responder.address,
	};

	*copy = *draft;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		*texts[i] = copy_text(&copier, *texts[i]);
	copy->hosts = copy_list(&copier, draft->hosts);
	copy->links = copy_links(&copier, draft->links);
	if (!draft->place)
		copy->place = make_place(&copier, draft);
	finding->own_length = strlen(draft->text);
	return !copier.has_failed;
}

bool finding_append_text(struct finding *finding, const char *format, ...)
{
	struct copier copier = { finding, false };
	char *addition, *text;
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vasprintf(&addition, format, arguments);
	va_end(arguments);
	if (length < 0)
		return false;
	length = asprintf(&text, "%s%s", finding->public.text, addition);
	free(addition);
	if (length < 0 || !own(&copier, text))
		return false;
	finding->public.text = text;
	return true;
}

void finding_free(struct finding *finding)
{
	for (size_t i = 0; i < finding->block_count; i++)
		free(finding->blocks[i]);
	free(finding->blocks);
}
