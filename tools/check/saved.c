#include <err.h>
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "health/monitor.h"
#include "health/verdict.h"
#include "saved.h"
#include "util/phrase.h"

static bool load_file(struct reading *reading, struct hwcnt_cluster *cluster, const char *path)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;
	char cause[HWCNT_CAUSE_SIZE];
	int error;

	if (!file) {
		warn("%s", text_printable(path).chars);
		return false;
	}
	error = hwcnt_cluster_load(cluster, reading->reader, file, NULL, path, cause);
	if (error)
		warnx("%s: %s", text_printable(path).chars, text_printable(cause).chars);
	if (file != stdin)
		fclose(file);
	return !error;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strverscmp((*a)->fts_name, (*b)->fts_name);
}

/*
 * Returns how many files failed. Inside a directory, only regular files that are not hidden count.
 */
static size_t load_path(struct reading *reading, struct hwcnt_cluster *cluster, char *path)
{
	FTS *walk = must(fts_open((char *[]){ path, NULL }, FTS_LOGICAL, compare_entries));
	size_t failed = 0;
	FTSENT *entry;

	while ((entry = fts_read(walk))) {
		int type = entry->fts_info;

		if (entry->fts_level && entry->fts_name[0] == '.') {
			fts_set(walk, entry, FTS_SKIP);
		} else if (type == FTS_DNR || type == FTS_ERR) {
			warnx("%s: %s", text_printable(entry->fts_path).chars,
			      strerror(entry->fts_errno));
			failed++;
		} else if (type == FTS_F || type == FTS_NS || type == FTS_SLNONE ||
			   (type == FTS_DEFAULT && !entry->fts_level)) {
			failed += !load_file(reading, cluster, entry->fts_path);
		}
	}
	fts_close(walk);
	return failed;
}

static size_t load_files(struct reading *reading, struct hwcnt_cluster *cluster, char **paths)
{
	size_t failed = 0;

	for (; *paths; paths++) {
		if (!**paths || !strcmp(*paths, "-"))
			failed += !load_file(reading, cluster, *paths);
		else
			failed += load_path(reading, cluster, *paths);
	}
	return failed;
}

static void expect_hosts(struct hwcnt_cluster *cluster, const char *list)
{
	char cause[HWCNT_CAUSE_SIZE], **names;

	if (hwcnt_hosts_expand(list, &names, cause))
		errx(EXIT_FAILURE, "--hosts: %s", text_printable(cause).chars);
	for (char **name = names; *name; name++)
		if (hwcnt_cluster_expect(cluster, *name, NULL))
			errx(EXIT_FAILURE, "out of memory");
	free(names);
}

static size_t count_hosts(const struct hwcnt_cluster *cluster)
{
	size_t count = 0;

	while (hwcnt_cluster_get_host(cluster, count))
		count++;
	return count;
}

/* The caller frees it. */
static char *summarize(const struct hwcnt_findings *findings, size_t hosts, const char *doubt)
{
	bool is_ok = hwcnt_findings_get_verdict(findings) == HWCNT_VERDICT_OK;
	char *summary;
	size_t size;
	FILE *stream = must(open_memstream(&summary, &size));
	int error;

	if (is_ok && doubt)
		fprintf(stream, "%s; apart from that, ", doubt);
	error = hwcnt_findings_write_summary(findings, stream);
	if (is_ok)
		fprintf(stream, ", on %zu host%s", hosts, hosts == 1 ? "" : "s");
	if (fclose(stream) || error)
		errx(EXIT_FAILURE, "out of memory");
	return summary;
}

static void print_verdict(const struct reading *reading, enum hwcnt_verdict verdict,
			  const struct hwcnt_findings *findings, size_t hosts, const char *doubt)
{
	char *summary = summarize(findings, hosts, doubt);

	if (reading->json) {
		json_object *document = json_verdict(verdict, summary, findings);

		json_add_number(document, "hosts", hosts);
		json_add_findings(document, findings);
		json_print(document, true);
	} else {
		printf("%s: %s\n", hwcnt_verdict_name(verdict), summary);
		hwcnt_findings_write_text(findings, stdout, SIZE_MAX);
	}
	free(summary);
}

int check_cluster(struct reading *reading, const struct hwcnt_cluster *cluster, const char *config,
		  enum hwcnt_verdict fail_on, const char *doubt)
{
	struct hwcnt_policy *policy = must(hwcnt_policy_new());
	bool is_selection = *reading->device_globs || reading->excludes;
	struct hwcnt_findings *findings = NULL;
	enum hwcnt_verdict verdict;
	int status;

	/* This host's own configuration is not that of the others. */
	if (config && !read_policy(policy, config, false))
		doubt = "the configuration has an error";
	require_judged(hwcnt_cluster_check(cluster, policy,
					   is_selection ? HWCNT_CHECK_SELECTION : 0, &findings));
	verdict = hwcnt_findings_get_verdict(findings);
	if (verdict == HWCNT_VERDICT_OK && doubt)
		verdict = HWCNT_VERDICT_UNKNOWN;
	print_verdict(reading, verdict, findings, count_hosts(cluster), doubt);
	status = check_exit_status(verdict, findings, fail_on);
	hwcnt_findings_free(findings);
	hwcnt_policy_free(policy);
	return status;
}

static void add_row(const char *address, const char *host, const char *device, uint32_t port,
		    void *table)
{
	table_add(table, "%s", address);
	table_add(table, "%s", host);
	table_add(table, "%s/%u", device, port);
}

static void add_object(const char *address, const char *host, const char *device, uint32_t port,
		       void *list)
{
	json_object *object = json_add_object(list, NULL);

	json_add_text(object, "address", address);
	json_add_text(object, "host", host);
	json_add_text(object, "device", device);
	json_add_number(object, "port", port);
}

int find_addresses(const struct reading *reading, const struct hwcnt_cluster *cluster,
		   const char *text)
{
	int found;

	if (reading->json) {
		json_object *document = json_document();

		found = hwcnt_cluster_find(cluster, text, add_object,
					   json_add_array(document, "ports"));
		json_print(document, true);
	} else {
		struct table table =
			table_create((const char *[]){ "ADDRESS", "HOST", "PORT", NULL });

		found = hwcnt_cluster_find(cluster, text, add_row, &table);
		table_print(&table);
	}
	if (found == -EINVAL)
		errx(EXIT_FAILURE, "--find: the text has no IP address, GID or LID");
	if (found < 0)
		errx(EXIT_FAILURE, "--find: %s", strerror(-found));
	if (!found)
		warnx("no RDMA port of these hosts has that address; it may be of another interface");
	return found ? EXIT_SUCCESS : EXIT_FAILURE;
}

int check_saved(struct reading *reading, const struct saved_request *request, const char *config,
		enum hwcnt_verdict fail_on)
{
	struct hwcnt_cluster *cluster = must(hwcnt_cluster_new());
	size_t failed;
	int status;

	if (request->hosts)
		expect_hosts(cluster, request->hosts);
	failed = load_files(reading, cluster, request->paths);
	if (!hwcnt_cluster_get_host(cluster, 0) && (request->find || !request->hosts))
		errx(EXIT_FAILURE, "--saved found no snapshot and no report");
	if (request->find)
		status = find_addresses(reading, cluster, request->find);
	else
		status = check_cluster(
			reading, cluster, config, fail_on,
			failed ? phrase_format("%s cannot be read", count_of(failed, "file").chars)
					 .chars :
				 NULL);
	hwcnt_cluster_free(cluster);
	return status;
}
