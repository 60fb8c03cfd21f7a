// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Appends frames to the capture of --write. A record is one write, so that processes can share the
 * file. They also take turns, for two reasons: the times then rise, and a record that was cut short
 * by its writer's death can be removed before the next one follows it.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "hwcnt_run.h"

/* A writer that keeps its turn for so long is taken to be stopped, and the others go on. */
#define PATIENCE_NS (NS_PER_SECOND / 4)

struct record_header {
	u32 seconds;
	u32 nanoseconds;
	u32 captured;
	u32 length;
};

static u64 date_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void run_prepare_recording(struct run *run)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setpshared(&attr, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&run->recording.turn, &attr);
	pthread_mutexattr_destroy(&attr);
	run->recording.epoch_ns = date_ns() - run_clock_ns();
}

int run_open_recording(void)
{
	return open(run_variable(HWCNT_ENV_WRITE) ?: "", O_WRONLY | O_APPEND | O_CLOEXEC);
}

static int remove_partial_record(const struct run_recording *recording, int fd)
{
	off_t size = lseek(fd, 0, SEEK_END);

	if (recording->is_turn_ignored || size <= recording->record_start ||
	    size >= recording->record_end)
		return 0;
	return ftruncate(fd, recording->record_start);
}

static bool take_turn(struct run_recording *recording, int fd)
{
	int error = pthread_mutex_trylock(&recording->turn);

	if (error == EBUSY && !hwcnt_load(&recording->is_turn_ignored)) {
		u64 due_ns = date_ns() + PATIENCE_NS;
		const struct timespec due = { due_ns / NS_PER_SECOND, due_ns % NS_PER_SECOND };

		error = pthread_mutex_timedlock(&recording->turn, &due);
	}
	if (error == EOWNERDEAD) {
		remove_partial_record(recording, fd);
		error = pthread_mutex_consistent(&recording->turn);
	}
	hwcnt_store(&recording->is_turn_ignored, error != 0);
	return !error;
}

static off_t size_of_records(const struct iovec *frame, bool twice)
{
	return (off_t)(sizeof(struct record_header) + frame->iov_len) * (twice ? 2 : 1);
}

static int append(int fd, u64 time_ns, const struct iovec *frame, bool twice)
{
	struct record_header header = { time_ns / NS_PER_SECOND, time_ns % NS_PER_SECOND,
					frame->iov_len, frame->iov_len };
	const struct iovec first = { &header, sizeof(header) };
	const struct iovec parts[] = { first, *frame, first, *frame };
	ssize_t written = writev(fd, parts, twice ? 4 : 2);

	if (written < 0)
		return errno;
	return written == size_of_records(frame, twice) ? 0 : ENOSPC;
}

int run_record(struct run *run, int fd, const struct iovec *frame, bool twice)
{
	struct run_recording *recording;
	bool has_turn;
	int error;

	if (!run)
		return append(fd, date_ns(), frame, twice);
	recording = &run->recording;
	has_turn = take_turn(recording, fd);
	if (has_turn) {
		recording->record_start = lseek(fd, 0, SEEK_END);
		recording->record_end = recording->record_start + size_of_records(frame, twice);
	}
	error = append(fd, recording->epoch_ns + run_clock_ns(), frame, twice);
	if (has_turn && error)
		remove_partial_record(recording, fd);
	if (has_turn)
		pthread_mutex_unlock(&recording->turn);
	return error;
}

void run_mend_recording(struct run *run)
{
	int fd = run_open_recording();

	if (fd < 0)
		return;
	if (take_turn(&run->recording, fd))
		pthread_mutex_unlock(&run->recording.turn);
	close(fd);
}
