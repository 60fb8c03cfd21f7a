// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <errno.h>
#include <stdlib.h>

#include <utlist.h>

#include "common/exit_status.h"
#include "settings.h"

/* A fault in the host's file stops the exporter only if going on could drop its protection. */
static struct section *read_sections(const char *given)
{
	const char *path = given ?: CONFIG_PATH;
	FILE *file = fopen(path, "re");
	struct section *sections = NULL;
	bool is_sound = false, may_have_export = false;

	if (!file && errno == ENOENT && !given)
		return NULL;
	if (file) {
		is_sound = config_read_partly(file, path, &sections, &may_have_export);
		fclose(file);
	} else {
		warn("%s", text_printable(path).chars);
	}
	if (!is_sound && (given || may_have_export))
		exit(EXIT_FAILURE);
	if (!is_sound)
		warnx("findings go by the lines that are right, and the exporter by its options alone");
	return sections;
}

void settings_complete(struct settings *settings, const char *path)
{
	const char **values = settings->values;
	const struct section *section;

	settings->sections = read_sections(path);
	DL_FOREACH(settings->sections, section)
		for (int key = 0; key < EXPORT_KEYS; key++)
			values[key] = values[key] ?: section->export_values[key];
	if (!values[EXPORT_TLS_CERT] != !values[EXPORT_TLS_KEY])
		errx(EXIT_USAGE, "TLS needs both --tls-cert and --tls-key");
	if (values[EXPORT_TLS_CLIENT_CA] && !values[EXPORT_TLS_CERT])
		errx(EXIT_USAGE, "--tls-client-ca needs --tls-cert and --tls-key");
}
