/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Many hosts. Lists of their names have the syntax of Slurm and ClusterShell, as in gpu[01-64]. */
#ifndef LIBHWCNT_CLUSTER_H
#define LIBHWCNT_CLUSTER_H

#include <libhwcnt/findings.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HWCNT_MAX_HOSTS 100000

/* @names gets each name once, in natural order and up to a NULL. One free() releases it all. */
int hwcnt_hosts_expand(const char *list, char ***names, char cause[HWCNT_CAUSE_SIZE]);
/* @names ends with NULL. The caller frees the list, which is NULL if memory runs out. */
char *hwcnt_hosts_fold(const char *const *names);

/* Collects what many hosts have saved, for one verdict. It is not thread-safe. */
struct hwcnt_cluster;

/* Returns NULL if memory runs out. */
struct hwcnt_cluster *hwcnt_cluster_new(void);
void hwcnt_cluster_free(struct hwcnt_cluster *cluster);
/*
 * Reads a snapshot, or the JSON of "hwcnt stat --verbs", in any order of time. It is of @host, or
 * if that is NULL, of the host that it names. If it names none, @label stands in, such as the
 * file's name. After a failure, @cause says what was wrong, and the others can still be judged.
 */
int hwcnt_cluster_load(struct hwcnt_cluster *cluster, struct hwcnt_reader *reader, FILE *file,
		       const char *host, const char *label, char cause[HWCNT_CAUSE_SIZE]);
/* Makes @host a finding if nothing of it is loaded. @reason is its text, and may be NULL. */
int hwcnt_cluster_expect(struct hwcnt_cluster *cluster, const char *host, const char *reason);
/* Judges each host from its snapshots, and then the hosts against each other. */
int hwcnt_cluster_check(const struct hwcnt_cluster *cluster, const struct hwcnt_policy *policy,
			unsigned int flags, struct hwcnt_findings **findings);
/* The names of the hosts of which something was loaded, or NULL past the last. */
const char *hwcnt_cluster_get_host(const struct hwcnt_cluster *cluster, size_t index);
/*
 * Calls @visit for each port that has an IP address, GID or LID that @text names. @text may be a
 * whole error message. Returns how many calls it made, or -EINVAL if @text has no address.
 */
int hwcnt_cluster_find(const struct hwcnt_cluster *cluster, const char *text,
		       void (*visit)(const char *address, const char *host, const char *device,
				     uint32_t port, void *argument),
		       void *argument);

#ifdef __cplusplus
}
#endif

#endif
