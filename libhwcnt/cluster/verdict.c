// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "verdict.h"

enum hwcnt_severity severity_by_name(const char *name)
{
	if (!strcmp(name, hwcnt_severity_name(HWCNT_NOTE)))
		return HWCNT_NOTE;
	return !strcmp(name, hwcnt_severity_name(HWCNT_CRITICAL)) ? HWCNT_CRITICAL : HWCNT_WARNING;
}

static const char *required_text(struct document *document, json_object *object, const char *key)
{
	return json_object_get_string(document_require(document, object, key, json_type_string));
}

static void add_finding(struct hwcnt_findings *findings, struct document *document,
			json_object *object)
{
	struct hwcnt_finding finding = {
		.severity = severity_by_name(required_text(document, object, "severity") ?: ""),
		.kind = required_text(document, object, "kind"),
		.cause = required_text(document, object, "cause"),
		.text = required_text(document, object, "text"),
		.advice = required_text(document, object, "advice"),
		.device = json_object_get_string(
			document_member(document, object, "device", json_type_string)),
		.port = HWCNT_NO_PORT,
	};
	int error;

	if (json_object_object_get(object, "port"))
		finding.port = document_member_number(document, object, "port", UINT32_MAX);
	if (document->error)
		return;
	error = hwcnt_findings_add(findings, &finding, sizeof(finding));
	if (error == -EINVAL)
		document_fail(document, error, "a finding is of an unknown kind");
	else if (error)
		document_check_memory(document, NULL);
}

struct hwcnt_findings *findings_of_document(struct document *document)
{
	json_object *list = document_require(document, document->root, "findings", json_type_array);
	struct hwcnt_findings *findings = hwcnt_findings_new(NULL, 0);

	document_check_memory(document, findings);
	for (size_t i = 0; !document->error && i < json_object_array_length(list); i++) {
		json_object *object = json_object_array_get_idx(list, i);

		if (document_expect(document, object, "findings", json_type_object))
			add_finding(findings, document, object);
	}
	if (!document->error)
		return findings;
	hwcnt_findings_free(findings);
	return NULL;
}
