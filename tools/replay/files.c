// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/output.h"
#include "progress.h"
#include "sources.h"

#define FRAMES_PER_PROGRESS 65536
/* Well below the usual limit of 1,024. Further files are opened anew for each read. */
#define MOST_OPEN 128
/* So that the buffers of many files that are read by turns stay in the caches. */
#define SHORT_READ (16 << 10)
/* After so many frames, it is clear whether reading is much of the work. */
#define TRIAL_FRAMES 4096
#define LONG_FRAME 512
/* Less than a pcap file's header: what a writer leaves that was stopped as it rotated. */
#define STUB_SIZE 24
/* A file is read twice for each interface that may have a clock of its own. */
#define MOST_INTERFACES 8

struct file {
	struct merge *merge;
	const char *path;
	struct file_clock *clock;
	int fd; /* or -1 */
	bool is_regular;
	bool is_stub;
	off_t start, offset, size; /* of a regular file */
	struct capture *capture; /* while it is being read */
	struct read_ahead *ahead; /* or NULL */
	struct capture_record next;
	u64 frames;
	u64 captured; /* the bytes of those */
};

struct turn {
	u64 time_ns;
	struct file *file;
};

struct merge {
	struct file *files;
	size_t count;
	struct turn *heap; /* the earliest first. A file is opened when its turn first comes */
	size_t waiting;
	u32 *capturing; /* how many files, by their clock */
	u32 open;
	struct watch *watch;
	struct replay_result *result;
	u64 size; /* these two are of all that is to be read */
	_Atomic u64 position;
	bool has_pipe;
	bool is_samplering;
	bool has_other_interfaces; /* than those into which the file is split */
};

static bool is_stdin(const struct file *file)
{
	return !strcmp(file->path, "-");
}

static struct text name_of(const struct file *file)
{
	return text_printable(is_stdin(file) ? "standard input" : file->path);
}

static void open_descriptor(struct file *file)
{
	file->fd = is_stdin(file) ? STDIN_FILENO : open(file->path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0)
		err(EXIT_FAILURE, "%s", name_of(file).chars);
	file->merge->open++;
}

static void close_descriptor(void *cookie)
{
	struct file *file = cookie;

	if (file->fd < 0)
		return;
	if (!is_stdin(file))
		close(file->fd);
	file->fd = -1;
	file->merge->open--;
}

static ssize_t read_file(void *cookie, void *buffer, size_t size)
{
	struct file *file = cookie;
	struct merge *merge = file->merge;
	ssize_t length;

	if (file->fd < 0)
		open_descriptor(file);
	if (!merge->is_samplering && (!file->is_regular || merge->watch->interval_ns) &&
	    !watch_wait(merge->watch, file->fd))
		return 0;
	if (file->clock->source.lane > MOST_OPEN)
		size = MIN(size, SHORT_READ);
	if (file->is_regular)
		length = pread(file->fd, buffer, size, file->offset);
	else
		length = read(file->fd, buffer, size);
	if (length < 0)
		return length;
	file->offset += length;
	merge->position += length;
	if (file->is_regular && merge->open > MOST_OPEN)
		close_descriptor(file);
	return length;
}

static bool open_capture(struct file *file)
{
	char cause[CAPTURE_ERROR_SIZE];

	file->offset = file->start;
	file->frames = 0;
	file->capture = capture_open_input(
		(struct capture_input){ read_file, close_descriptor, file }, cause);
	if (file->capture || file->merge->watch->is_interrupted)
		return file->capture;
	if (!file->is_stub)
		errx(EXIT_FAILURE, "%s: %s", name_of(file).chars, cause);
	if (file->size) {
		warnx("%s is left out: %s", name_of(file).chars, cause);
		file->merge->result->truncated = true;
	}
	return false;
}

static void warn_of_truncation(const struct file *file, u64 frames)
{
	warnx("%s is truncated; counting its %llu whole frame%s", name_of(file).chars, frames,
	      plural(frames));
}

static void close_capture(struct file *file, enum capture_status status)
{
	struct merge *merge = file->merge;

	if (file->ahead)
		read_ahead_stop(file->ahead);
	file->ahead = NULL;
	if (merge->result->frames >= FRAMES_PER_PROGRESS || file->frames >= FRAMES_PER_PROGRESS)
		progress_clear();
	if (status == CAPTURE_FAILED)
		errx(EXIT_FAILURE, "%s: after frame %llu: %s", name_of(file).chars, file->frames,
		     capture_error(file->capture));
	/* A file with no whole frame is not read again. */
	if (status == CAPTURE_TRUNCATED && !merge->watch->is_interrupted &&
	    (!merge->is_samplering || !file->frames) && !merge->result->is_split) {
		merge->result->truncated = true;
		warn_of_truncation(file, file->frames);
	}
	capture_close(file->capture);
	file->capture = NULL;
}

static enum capture_status next_of_interface(struct file *file)
{
	struct merge *merge = file->merge;
	enum capture_status status;

	while ((status = capture_next(file->capture, &file->next)) == CAPTURE_RECORD &&
	       file->next.interface != file - merge->files)
		merge->has_other_interfaces |= file->next.interface >= merge->count;
	if (status == CAPTURE_TRUNCATED)
		merge->result->truncated = true;
	return status;
}

static bool advance(struct file *file)
{
	enum capture_status status;

	if (file->ahead)
		status = read_ahead_next(file->ahead, &file->next);
	else if (file->merge->result->is_split)
		status = next_of_interface(file);
	else
		status = capture_next(file->capture, &file->next);
	if (status != CAPTURE_RECORD)
		close_capture(file, status);
	return status == CAPTURE_RECORD;
}

static void show_progress(const struct merge *merge, u64 frames)
{
	if (frames % FRAMES_PER_PROGRESS == 0 && !merge->watch->interval_ns)
		progress_show(merge->position, merge->has_pipe ? 0 : merge->size, frames);
}

static void find_files(struct merge *merge, char **paths)
{
	bool has_content = false;
	struct stat status;

	for (size_t i = 0; i < merge->count; i++) {
		struct file *file = &merge->files[i];

		*file = (struct file){ .merge = merge,
				       .path = paths[i],
				       .clock = &merge->result->clocks[i],
				       .fd = -1 };
		if (is_stdin(file) ? fstat(STDIN_FILENO, &status) : stat(file->path, &status))
			err(EXIT_FAILURE, "%s", name_of(file).chars);
		file->is_regular = S_ISREG(status.st_mode);
		if (file->is_regular && is_stdin(file))
			file->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
		file->size = status.st_size;
		file->is_stub = file->is_regular && file->size < STUB_SIZE;
		has_content |= !file->is_stub;
		merge->has_pipe |= !file->is_regular;
		merge->size += file->size;
	}
	for (size_t i = 0; !has_content && i < merge->count; i++)
		merge->files[i].is_stub = false;
}

static int compare_sizes(const void *first, const void *second)
{
	const struct file *a = ((const struct turn *)first)->file;
	const struct file *b = ((const struct turn *)second)->file;

	if (a->size != b->size)
		return a->size < b->size ? -1 : 1;
	return (a > b) - (a < b);
}

static void align_files(struct merge *merge)
{
	struct sampler *sampler = must(sampler_new(merge->count));
	u64 frames = 0;

	merge->is_samplering = true;
	merge->size *= 2;
	for (size_t i = 0; i < merge->count; i++)
		merge->heap[i].file = &merge->files[i];
	qsort(merge->heap, merge->count, sizeof(*merge->heap), compare_sizes);
	for (size_t i = 0; i < merge->count; i++) {
		struct file *file = merge->heap[i].file;

		if (!file->is_regular)
			continue;
		sampler_begin_file(sampler, file - merge->files);
		for (bool is_open = open_capture(file); is_open && advance(file); file->frames++) {
			sampler_add(sampler, &file->next);
			show_progress(merge, ++frames);
		}
		sampler_end_file(sampler);
	}
	if (frames >= FRAMES_PER_PROGRESS)
		progress_clear();
	if (sampler_align(sampler, merge->result->clocks))
		errx(EXIT_FAILURE, "out of memory");
	sampler_free(sampler);
	merge->is_samplering = false;
}

/* Writers describe their interfaces before the first frame. */
static u32 count_interfaces(struct file *file)
{
	u32 count = 0;

	if (!file->is_regular || !open_capture(file))
		return 0;
	if (capture_next(file->capture, &file->next) == CAPTURE_RECORD)
		count = capture_interface_count(file->capture);
	capture_close(file->capture);
	file->capture = NULL;
	file->merge->position = 0;
	return count;
}

static bool has_several_clocks(const struct merge *merge)
{
	const struct file_clock *clocks = merge->result->clocks;
	bool is_measured = false;

	for (size_t i = 0; i < merge->count; i++) {
		if (clocks[i].alignment == ALIGNMENT_MEASURED)
			is_measured = true;
		else if (clocks[i].alignment != ALIGNMENT_FIRST &&
			 clocks[i].alignment != ALIGNMENT_EMPTY)
			return false;
	}
	return is_measured && !merge->has_other_interfaces;
}

/*
 * Each interface becomes a file, if shared packets align them all. Those that share none, as the
 * members of a bond or the directions of a tap, are more likely to be of one host.
 */
static void split_by_interface(struct merge *merge)
{
	struct replay_result *result = merge->result;
	u32 count = count_interfaces(merge->files);

	if (count < 2 || count > MOST_INTERFACES)
		return;
	for (u32 i = 1; i < count; i++) {
		merge->files[i] = *merge->files;
		merge->files[i].clock = &result->clocks[i];
	}
	merge->count = count;
	merge->size *= count;
	result->is_split = true;
	align_files(merge);
	if (!has_several_clocks(merge)) {
		merge->count = 1;
		merge->size = merge->position + merge->files->size;
		result->is_split = false;
		*result->clocks = (struct file_clock){};
	}
	result->file_count = merge->count;
}

static bool is_before(const struct turn *a, const struct turn *b)
{
	return a->time_ns < b->time_ns || (a->time_ns == b->time_ns && a->file < b->file);
}

static void sift_down(struct merge *merge, size_t at)
{
	struct turn *heap = merge->heap, moved = heap[at];

	for (size_t child; (child = 2 * at + 1) < merge->waiting; at = child) {
		child += child + 1 < merge->waiting && is_before(&heap[child + 1], &heap[child]);
		if (!is_before(&heap[child], &moved))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moved;
}

/* Otherwise the second CPU is of more use to the counting. */
static void consider_reading_ahead(struct merge *merge, struct file *file)
{
	bool is_compressed = file->captured > merge->position;

	if (merge->count == 1 && file->is_regular && !merge->watch->interval_ns &&
	    (is_compressed || file->captured / file->frames > LONG_FRAME))
		file->ahead = read_ahead_start(file->capture);
}

static void play_record(struct merge *merge, struct file *file, struct traffic *traffic)
{
	struct traffic_source *source = &file->clock->source;
	struct hwcnt_frame frame;

	if (!file->frames++) {
		merge->capturing[source->clock]++;
		source->is_recorded = true;
	}
	if (capture_knows_link_type(file->next.link_type)) {
		source->interface = file->next.interface;
		source->is_covered = merge->capturing[source->clock] > 1;
		capture_frame(&frame, &file->next);
		traffic_add(traffic, &frame, capture_vantage(&file->next), source);
	} else {
		traffic_add_unknown(traffic, file->next.link_type);
	}
	merge->result->untimed += file->next.is_untimed;
	show_progress(merge, ++merge->result->frames);
	file->captured += file->next.captured;
	if (file->frames == TRIAL_FRAMES)
		consider_reading_ahead(merge, file);
}

static void play_in_order(struct merge *merge, struct traffic *traffic)
{
	for (struct file *file = merge->files; file < merge->files + merge->count; file++)
		if (file->clock->alignment != ALIGNMENT_EMPTY &&
		    file->clock->alignment != ALIGNMENT_UNFIT)
			merge->heap[merge->waiting++] =
				(struct turn){ file->clock->first_ns, file };
	for (size_t i = merge->waiting / 2; i--;)
		sift_down(merge, i);

	while (merge->waiting) {
		struct file *file = merge->heap->file;

		if (file->capture)
			play_record(merge, file, traffic);
		if ((file->capture || open_capture(file)) && advance(file)) {
			if (merge->count == 1)
				continue;
			file->next.time_ns = clock_map_apply(&file->clock->map, file->next.time_ns);
			merge->heap->time_ns = file->next.time_ns;
		} else {
			merge->capturing[file->clock->source.clock] -= file->frames != 0;
			*merge->heap = merge->heap[--merge->waiting];
		}
		sift_down(merge, 0);
	}
}

void play_files(char **paths, size_t count, struct watch *watch, struct traffic *traffic,
		struct replay_result *result)
{
	size_t room = MAX(count, MOST_INTERFACES);
	struct merge merge = { .files = must(calloc(room, sizeof(struct file))),
			       .count = count,
			       .heap = must(calloc(room, sizeof(struct turn))),
			       .capturing = must(calloc(room, sizeof(u32))),
			       .watch = watch,
			       .result = result };

	result->paths = paths;
	result->clocks = must(calloc(room, sizeof(*result->clocks)));
	result->file_count = count;
	find_files(&merge, paths);
	if (count > 1)
		align_files(&merge);
	else
		split_by_interface(&merge);
	play_in_order(&merge, traffic);
	if (result->is_split && result->truncated)
		warn_of_truncation(merge.files, result->frames);
	free(merge.capturing);
	free(merge.heap);
	free(merge.files);
}
