/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Findings: the verdicts on hosts, fabrics and captures. A policy says what is expected. */
#ifndef LIBHWCNT_FINDINGS_H
#define LIBHWCNT_FINDINGS_H

#include <libhwcnt/snapshot.h>

#ifdef __cplusplus
extern "C" {
#endif

struct hwcnt_policy;
struct hwcnt_findings;

enum hwcnt_severity {
	HWCNT_NOTE, /* needs no action */
	HWCNT_WARNING,
	HWCNT_CRITICAL,
};

struct hwcnt_kind {
	const char *name;
	const char *description;
	/* It is found from @limit in @window_s seconds on. A @limit of 0 is no threshold. */
	double limit;
	const char *unit;
	uint32_t window_s; /* 0 if time does not matter */
};

/* What a finding is about. Each names the members of struct hwcnt_finding that it uses. */
enum hwcnt_subject {
	HWCNT_SUBJECT_PORT, /* @device and @port. With no @device, the whole host */
	HWCNT_SUBJECT_CABLE, /* those two, and from @node to @peer_port */
	HWCNT_SUBJECT_CONNECTION, /* @requester and @responder. With neither, a whole capture */
	HWCNT_SUBJECT_HOSTS, /* @hosts, and @device and @port where all share them */
	HWCNT_SUBJECT_LINKS, /* @links */
};

struct hwcnt_endpoint {
	const char *address;
	uint32_t qp; /* 0 if unknown */
};

/* One direction of a link. A list has an end's addresses up to a NULL, or none if unknown. */
struct hwcnt_hop {
	const char *const *from;
	const char *const *to;
};

struct hwcnt_finding {
	enum hwcnt_severity severity;
	const char *kind;
	/* The likeliest: cable, module, switch, peer, application, host or unknown. */
	const char *cause;
	const char *text; /* what was seen, with its figures, and then its consequences */
	const char *advice;
	const char *device;
	uint32_t port; /* or HWCNT_NO_PORT */
	/* In a fabric, and otherwise NULL: the name of @device, and the other end if known. */
	const char *node;
	const char *peer_device;
	const char *peer_node;
	uint32_t peer_port;

	enum hwcnt_subject subject;
	const char *place; /* the subject in words, such as "mlx5_0/1" */
	struct hwcnt_endpoint requester;
	struct hwcnt_endpoint responder;
	const char *const *hosts; /* up to a NULL */
	const struct hwcnt_hop *links; /* up to one whose @from is NULL */
	uint64_t instance; /* tells subjects with the same names apart, as when a QP is reused */
	uint64_t weight; /* of findings with one severity, the heavier comes first */
};

const struct hwcnt_kind *hwcnt_kind_get(size_t index);

/* Has the defaults. Returns NULL if memory runs out. It must not be changed during a check. */
struct hwcnt_policy *hwcnt_policy_new(void);
void hwcnt_policy_free(struct hwcnt_policy *policy);
/*
 * Sets a key of hwcnt.conf(5) for the devices or ports that match @glob. A later call overrides an
 * earlier one. Fails with -ENOENT for an unknown key, and -EINVAL for a wrong value.
 */
int hwcnt_policy_set(struct hwcnt_policy *policy, const char *glob, const char *key,
		     const char *value, char cause[HWCNT_CAUSE_SIZE]);

/*
 * What the key limit_@name allows in @interval_ns: infinity if it is off, and NaN if there is no
 * such key. @policy is NULL for the defaults. With no @device, only what is set for "*" applies.
 */
double hwcnt_policy_get_limit(const struct hwcnt_policy *policy, const char *device, uint32_t port,
			      const char *name, uint64_t interval_ns);

enum hwcnt_check_flags {
	/* The reader left devices out, so those that the policy expects need not be there. */
	HWCNT_CHECK_SELECTION = 1 << 0,
	/* Also judge a host's growth since the baseline. */
	HWCNT_CHECK_SINCE_BASELINE = 1 << 1,
};

/*
 * Judges @now, and its counters' growth since @before. The devices, active ports and rates of
 * @before and of @baseline are expected still. All but @now may be NULL. Fails as
 * hwcnt_snapshot_diff() does. The findings do not depend on the snapshots afterwards.
 *
 * Sweeps of a fabric are judged by their cables, and without @before by their totals. The policy's
 * globs then match the nodes' names. Fails with -EXDEV for a mix of sweeps and hosts' snapshots.
 */
int hwcnt_check(const struct hwcnt_policy *policy, const struct hwcnt_snapshot *baseline,
		const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		unsigned int flags, struct hwcnt_findings **findings);

/*
 * Judges one reader's snapshots, or one fabric's sweeps, as they come. It expects every device and
 * link that it has seen, at its best rate, and judges the growth of the last 5 to 10 minutes.
 */
struct hwcnt_monitor;

/* @policy may be NULL, and must outlast the monitor. Returns NULL if memory runs out. */
struct hwcnt_monitor *hwcnt_monitor_new(const struct hwcnt_policy *policy, unsigned int flags);
void hwcnt_monitor_free(struct hwcnt_monitor *monitor);
/* Takes @snapshot over, also if it fails. No other call may use the monitor meanwhile. */
int hwcnt_monitor_keep(struct hwcnt_monitor *monitor, struct hwcnt_snapshot *snapshot);
/* @now is later than all that were kept. Fails as hwcnt_check() does. */
int hwcnt_monitor_check(const struct hwcnt_monitor *monitor, const struct hwcnt_snapshot *now,
			struct hwcnt_findings **findings);

/*
 * Replaces *@baseline, which may be NULL, if @snapshot has a device, a link or a rate that it
 * lacks. A baseline has no counters, and can be saved and loaded. @is_raised may be NULL.
 */
int hwcnt_baseline_raise(struct hwcnt_snapshot **baseline, const struct hwcnt_snapshot *snapshot,
			 bool *is_raised);
/* Has @monitor expect what @snapshot has too. No other call may use the monitor meanwhile. */
int hwcnt_monitor_expect(struct hwcnt_monitor *monitor, const struct hwcnt_snapshot *snapshot);

/*
 * Adds up the growth from each of a host's snapshots to the next, so that a reset or a reboot hides
 * nothing that one of them has seen. All come from one reader. Its calls are not thread-safe.
 */
struct hwcnt_period;

/* @policy may be NULL, and must outlast the period. Returns NULL if memory runs out. */
struct hwcnt_period *hwcnt_period_new(const struct hwcnt_policy *policy);
void hwcnt_period_free(struct hwcnt_period *period);
/* Oldest first. Takes @snapshot over, also if it fails. Unless 0, @time_ns replaces its time. */
int hwcnt_period_add(struct hwcnt_period *period, struct hwcnt_snapshot *snapshot,
		     uint64_t time_ns);
/* From the first to the last. Fails with -ENODATA unless there are two. */
int hwcnt_period_diff(const struct hwcnt_period *period, struct hwcnt_snapshot **difference);
/* As hwcnt_check(), and judges the period up to @now and each step. It can then only be freed. */
int hwcnt_period_check(struct hwcnt_period *period, const struct hwcnt_snapshot *baseline,
		       const struct hwcnt_snapshot *before, const struct hwcnt_snapshot *now,
		       unsigned int flags, struct hwcnt_findings **findings);

struct hwcnt_coverage {
	size_t judged;
	size_t unused; /* by design */
	size_t unreadable; /* so that nothing can be said of them */
	size_t unlisted; /* findings, and not ports: those that were past the limit */
};

/* Worst first. */
const struct hwcnt_finding *hwcnt_findings_get(const struct hwcnt_findings *findings, size_t index);
/* In ports. */
const struct hwcnt_coverage *hwcnt_findings_get_coverage(const struct hwcnt_findings *findings);
void hwcnt_findings_free(struct hwcnt_findings *findings);

/* A device as libibverbs lists it. */
struct hwcnt_verbs_device {
	const char *name;
	bool opens; /* only a hwcnt device needs to be tried */
	bool has_linkable_provider; /* as libmlx5.so.1 is */
};

/* What libhwcnt cannot find out itself, since it reads no configuration and uses no libibverbs. */
struct hwcnt_setup {
	bool is_device_configured;
	bool is_config_wrong;
	const char *verbs_error; /* why libibverbs cannot be loaded, or NULL */
	const char *verbs_release; /* in words */
	const char *wanted_releases; /* of rdma-core, or NULL if the provider works with this one */
	const struct hwcnt_verbs_device *verbs_devices; /* in libibverbs' order */
	size_t verbs_device_count;
	/* If not NULL, it gets each check: named by @place, and as a note if it has passed. */
	void (*visit)(const struct hwcnt_finding *check, void *argument);
	void *argument;
};

/* Finds why a verbs program cannot use a hwcnt device. @size is sizeof(*setup). */
int hwcnt_check_setup(const struct hwcnt_snapshot *now, const struct hwcnt_setup *setup,
		      size_t size, struct hwcnt_findings **findings);

/* The exit statuses of a monitoring plugin. */
enum hwcnt_verdict {
	HWCNT_VERDICT_OK, /* there was something to judge, and all of it is sound */
	HWCNT_VERDICT_WARNING,
	HWCNT_VERDICT_CRITICAL,
	HWCNT_VERDICT_UNKNOWN,
};

enum hwcnt_verdict hwcnt_findings_get_verdict(const struct hwcnt_findings *findings);
/* Such as "WARNING" and "warning". */
const char *hwcnt_verdict_name(enum hwcnt_verdict verdict);
const char *hwcnt_severity_name(enum hwcnt_severity severity);

/* One line about ports, with no line feed: the worst finding, or else the coverage. */
int hwcnt_findings_write_summary(const struct hwcnt_findings *findings, FILE *file);
/* The first @most, for a terminal. The same fault on several ports counts as one. */
int hwcnt_findings_write_text(const struct hwcnt_findings *findings, FILE *file, size_t most);
/* An array with an object for each, on one line. */
int hwcnt_findings_write_json(const struct hwcnt_findings *findings, FILE *file);

/*
 * For a caller with evidence of its own. These three are not thread-safe. Only the @most worst are
 * kept, or all if that is 0. @policy may be NULL, and must last until the findings are finished.
 */
struct hwcnt_findings *hwcnt_findings_new(const struct hwcnt_policy *policy, size_t most);
/*
 * Copies @finding, whose @size is sizeof(*finding), unless the policy has its kind off. A @place of
 * NULL is worked out. Fails with -EINVAL for an unknown kind, or if a text or the subject is
 * missing.
 */
int hwcnt_findings_add(struct hwcnt_findings *findings, const struct hwcnt_finding *finding,
		       size_t size);
/*
 * Folds consequences into their faults, and sorts. Fails if any addition has. @coverage may be
 * NULL.
 */
int hwcnt_findings_finish(struct hwcnt_findings *findings, const struct hwcnt_coverage *coverage);

#ifdef __cplusplus
}
#endif

#endif
