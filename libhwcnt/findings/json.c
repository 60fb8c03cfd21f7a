// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Findings as JSON. Each port keeps its own finding here. */
#include "base/json_writer.h"
#include "findings.h"

static void add_text_or_null(struct writer *writer, json_object *object, const char *key,
			     const char *text)
{
	if (text)
		add_text(writer, object, key, text);
	else
		add_null(writer, object, key);
}

static void add_list(struct writer *writer, json_object *object, const char *key,
		     const char *const *texts)
{
	json_object *list = ADD(object, key, array);

	for (; *texts; texts++)
		add_text(writer, list, NULL, *texts);
}

static void add_port(struct writer *writer, json_object *object,
		     const struct hwcnt_finding *finding)
{
	add_text_or_null(writer, object, "device", finding->device);
	if (finding->port != HWCNT_NO_PORT)
		ADD(object, "port", uint64, finding->port);
	else
		add_null(writer, object, "port");
}

static void add_end(struct writer *writer, json_object *ends, const char *node, const char *guid,
		    uint32_t port)
{
	json_object *end = ADD(ends, NULL, object);

	add_text(writer, end, "node", node);
	add_text(writer, end, "guid", guid);
	ADD(end, "port", uint64, port);
}

static void add_endpoint(struct writer *writer, json_object *object, const char *key,
			 const struct hwcnt_endpoint *endpoint)
{
	json_object *member;

	if (!endpoint->address && !endpoint->qp) {
		add_null(writer, object, key);
		return;
	}
	member = ADD(object, key, object);
	add_text_or_null(writer, member, "address", endpoint->address);
	if (endpoint->qp)
		ADD(member, "qp", uint64, endpoint->qp);
	else
		add_null(writer, member, "qp");
}

static void add_subject(struct writer *writer, json_object *object,
			const struct hwcnt_finding *finding)
{
	json_object *list;

	switch (finding->subject) {
	case HWCNT_SUBJECT_PORT:
		add_port(writer, object, finding);
		break;
	case HWCNT_SUBJECT_CABLE:
		list = ADD(object, "ends", array);
		add_end(writer, list, finding->node, finding->device, finding->port);
		if (finding->peer_node)
			add_end(writer, list, finding->peer_node, finding->peer_device,
				finding->peer_port);
		break;
	case HWCNT_SUBJECT_CONNECTION:
		add_endpoint(writer, object, "requester", &finding->requester);
		add_endpoint(writer, object, "responder", &finding->responder);
		break;
	case HWCNT_SUBJECT_HOSTS:
		add_list(writer, object, "hosts", finding->hosts);
		add_port(writer, object, finding);
		break;
	case HWCNT_SUBJECT_LINKS:
		list = ADD(object, "links", array);
		for (const struct hwcnt_hop *link = finding->links; link->from; link++) {
			json_object *member = ADD(list, NULL, object);

			add_list(writer, member, "from", link->from);
			add_list(writer, member, "to", link->to);
		}
		break;
	}
}

static int write_finding(const struct hwcnt_finding *finding, FILE *file)
{
	struct writer *writer = &(struct writer){};
	json_object *object = json_object_new_object();
	const char *text = NULL;

	add_text(writer, object, "severity", hwcnt_severity_name(finding->severity));
	add_text(writer, object, "kind", finding->kind);
	add_text(writer, object, "text", finding->text);
	add_text(writer, object, "cause", finding->cause);
	add_text(writer, object, "advice", finding->advice);
	add_subject(writer, object, finding);
	if (!writer->failed)
		text = json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
	if (text)
		fputs(text, file);
	json_object_put(object);
	return text ? 0 : -ENOMEM;
}

int hwcnt_findings_write_json(const struct hwcnt_findings *findings, FILE *file)
{
	putc('[', file);
	for (size_t i = 0; i < findings->count; i++) {
		int error;

		if (i)
			putc(',', file);
		error = write_finding(&findings->findings[i].public, file);
		if (error)
			return error;
	}
	putc(']', file);
	return ferror(file) ? -EIO : 0;
}
