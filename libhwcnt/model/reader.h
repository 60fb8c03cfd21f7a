/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef HWCNT_READER_H
#define HWCNT_READER_H

#include <pthread.h>

#include "history.h"

struct scan;

/* Works on each snapshot once its devices have been read. */
struct reader_stage {
	void (*run)(struct reader_stage *stage, struct scan *scan);
	void (*free)(struct reader_stage *stage);
};

/* Asking for a QP costs a card a firmware command. */
struct pace {
	unsigned int qps_per_second;
	unsigned int asked;
	uint64_t second_ends_ns;
};

struct hwcnt_reader {
	pthread_mutex_t lock; /* guards all the rest */
	bool has_started;
	unsigned int origins;
	char *sysfs; /* or NULL */
	uint64_t deadline_ns;
	struct selection selection;
	struct reader_stage *stage; /* or NULL */
	struct pace pace;

	struct names *names;
	struct history *histories;
	uint64_t series;
	/* Where the last deadline struck, so that every device gets its turn. */
	size_t first_device;
};

/* Takes @stage over, also if it fails. */
int reader_set_stage(struct hwcnt_reader *reader, struct reader_stage *stage);

#endif
