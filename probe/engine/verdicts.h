/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the sources of findings share. */
#ifndef HWCNT_PROBE_VERDICTS_H
#define HWCNT_PROBE_VERDICTS_H

#include "picture.h"
#include "util/phrase.h"

struct judging {
	struct survey *survey;
	const struct paths *paths;
	const struct diagnosis *diagnosis;
	const struct picture *picture;
	struct hwcnt_findings *findings;
};

/* The ends of a link, as nodes. @address is as in struct part. */
struct ends {
	uint32_t from;
	uint32_t to;
	uint32_t address;
};

/* Each adds @draft with that subject. @ports has a flag for each port. */
void report_links(const struct judging *judging, struct hwcnt_finding draft,
		  const struct ends *links, size_t count);
void report_ports(const struct judging *judging, struct hwcnt_finding draft, const bool *ports);

const char *node_name(const struct judging *judging, uint32_t node);
/* Such as "a, b and 7 more". */
struct phrase name_ports(const struct judging *judging, const bool *ports);
struct phrase name_links(const struct judging *judging, const struct ends *links, size_t count,
			 const char *conjunction);
struct phrase format_percent(double share);
bool is_on_infiniband(const struct judging *judging, const bool *ports);

/* The sources, each in the file of its name. */
void judge_loss(const struct judging *judging);
void judge_reach(const struct judging *judging);
void judge_uplinks(const struct judging *judging);

#endif
