/* hwcnt check for many hosts. */
#ifndef HWCNT_CHECK_SAVED_H
#define HWCNT_CHECK_SAVED_H

#include "reading/reading.h"

struct saved_request {
	char **paths; /* files and directories, up to a NULL; or NULL without --saved */
	const char *hosts; /* the list of those that are expected, or NULL */
	const char *find; /* a text whose addresses are looked up, in place of a verdict */
};

/* Each prints its answer, and returns the exit status. With a @doubt, the verdict is never OK. */
int check_saved(struct reading *reading, const struct saved_request *request, const char *config,
		enum hwcnt_verdict fail_on);
int check_cluster(struct reading *reading, const struct hwcnt_cluster *cluster, const char *config,
		  enum hwcnt_verdict fail_on, const char *doubt);
int find_addresses(const struct reading *reading, const struct hwcnt_cluster *cluster,
		   const char *text);

#endif
