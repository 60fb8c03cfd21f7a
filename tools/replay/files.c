// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/output.h"
#include "hwcnt_capture.h"
#include "progress.h"
#include "sources.h"

#define FRAMES_PER_PROGRESS 65536
#define NO_LANE (-1)

struct merge {
	struct file *files;
	size_t count;
	struct watch *watch;
	struct replay_result *result;
	u64 size, position; /* of all files */
	bool has_pipe;
};

struct file {
	struct merge *merge;
	struct text name;
	int fd;
	bool is_watched;
	struct capture *capture; /* NULL after its last record */
	struct capture_record next;
	u64 frames;
	/* Files that overlap in time are from different places, and the parts of a rotation not. */
	int lane;
};

static ssize_t read_file(void *cookie, void *buffer, size_t size)
{
	struct file *file = cookie;
	ssize_t length;

	if (file->is_watched && !watch_wait(file->merge->watch, file->fd))
		return 0;
	length = read(file->fd, buffer, size);
	if (length > 0)
		file->merge->position += length;
	return length;
}

static void close_file(void *cookie)
{
	close(((struct file *)cookie)->fd);
}

static void advance(struct file *file)
{
	enum capture_status status = capture_next(file->capture, &file->next);

	if (status == CAPTURE_RECORD)
		return;
	if (file->merge->result->frames >= FRAMES_PER_PROGRESS)
		progress_clear();
	if (status == CAPTURE_FAILED)
		errx(EXIT_FAILURE, "%s: after frame %llu: %s", file->name.chars, file->frames,
		     capture_error(file->capture));
	if (status == CAPTURE_TRUNCATED && !file->merge->watch->is_interrupted) {
		file->merge->result->truncated = true;
		warnx("%s is truncated; counting its %llu whole frames", file->name.chars,
		      file->frames);
	}
	capture_close(file->capture);
	file->capture = NULL;
	file->lane = NO_LANE;
}

static void open_file(struct merge *merge, struct file *file, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	char cause[CAPTURE_ERROR_SIZE];
	struct stat status;

	*file = (struct file){ .merge = merge,
			       .name = text_printable(is_stdin ? "standard input" : path),
			       .fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
			       .lane = NO_LANE };
	if (file->fd < 0 || fstat(file->fd, &status))
		err(EXIT_FAILURE, "%s", file->name.chars);
	file->is_watched = !S_ISREG(status.st_mode) || merge->watch->interval_ns;
	merge->has_pipe |= !S_ISREG(status.st_mode);
	merge->size += status.st_size;
	file->capture =
		capture_open_input((struct capture_input){ read_file, close_file, file }, cause);
	if (file->capture)
		advance(file);
	else if (!merge->watch->is_interrupted)
		errx(EXIT_FAILURE, "%s: %s", file->name.chars, cause);
}

static struct file *earliest(const struct merge *merge)
{
	struct file *found = NULL;

	for (struct file *file = merge->files; file < merge->files + merge->count; file++)
		if (file->capture && (!found || file->next.time_ns < found->next.time_ns))
			found = file;
	return found;
}

static bool is_taken(const struct merge *merge, int lane)
{
	for (size_t i = 0; i < merge->count; i++)
		if (merge->files[i].lane == lane)
			return true;
	return false;
}

void play_files(char **paths, size_t count, struct watch *watch, struct traffic *traffic,
		struct replay_result *result)
{
	struct merge merge = { .files = must(calloc(count, sizeof(struct file))),
			       .count = count,
			       .watch = watch,
			       .result = result };
	struct hwcnt_frame frame;
	struct file *file;

	for (size_t i = 0; i < count; i++)
		open_file(&merge, &merge.files[i], paths[i]);
	while ((file = earliest(&merge))) {
		for (int lane = 0; file->lane == NO_LANE; lane++)
			if (!is_taken(&merge, lane))
				file->lane = lane;
		if (capture_knows_link_type(file->next.link_type)) {
			capture_frame(&frame, &file->next);
			traffic_add(traffic, &frame, capture_vantage(&file->next),
				    &(struct traffic_source){ .file = file - merge.files,
							      .lane = file->lane });
		} else {
			traffic_add_unknown(traffic, file->next.link_type);
		}
		result->evidence.untimed += file->next.is_untimed;
		file->frames++;
		if (++result->frames % FRAMES_PER_PROGRESS == 0 && !watch->interval_ns)
			progress_show(merge.position, merge.has_pipe ? 0 : merge.size,
				      result->frames);
		advance(file);
	}
	free(merge.files);
}
