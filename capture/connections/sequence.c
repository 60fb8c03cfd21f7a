// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <sys/param.h>

#include "sequence.h"

/* A gap that is acknowledged is filled only if that acknowledgement is lost. */
#define MOST_ACKNOWLEDGED_GAPS 32
#define MOST_GAPS 1024

void sequence_start(struct sequence *sequence, const struct event *first, u32 path_mtu)
{
	*sequence = (struct sequence){ .lowest = first->psn,
				       .next = first->psn,
				       .last.length = UNKNOWN_WORD,
				       .lowest_operation = first->operation,
				       .lowest_place = first->place,
				       .path_mtu = path_mtu,
				       .send.next = NO_PSN,
				       .interrupted_send.next = NO_PSN };
	for (int operation = 0; operation < OPERATIONS; operation++)
		sequence->operations[operation].min_size = UINT32_MAX;
}

void sequence_release(struct sequence *sequence)
{
	free(sequence->gaps.items);
}

/* @previous is that of the request with the PSN before, or NULL. */
static struct message_state state_after(const struct sequence *sequence,
					const struct event *request,
					const struct message_state *previous)
{
	struct message_state state = { .length = UNKNOWN_WORD,
				       .operation = request->operation,
				       .is_unfinished = !(request->place & PLACE_LAST) };

	if (request->place & PLACE_FIRST)
		state.length = request->word;
	else if (previous)
		state.length = previous->length;

	if (request->operation == OPERATION_READ)
		state.may_take_more = !sequence->path_mtu || request->word == UNKNOWN_WORD;
	else if (request->operation == OPERATION_WRITE && state.length != UNKNOWN_WORD &&
		 state.length >= request->payload)
		state.length -= request->payload;
	else
		state.length = UNKNOWN_WORD;
	return state;
}

/* How many more PSNs a read takes at @path_mtu than the fewest, which it was given at first. */
static u32 further_psns(const struct message_state *read, u32 path_mtu)
{
	return hwcnt_read_psns(read->length, path_mtu) - hwcnt_read_psns(read->length, 0);
}

static bool is_read_of_known_length(const struct message_state *state)
{
	return state->may_take_more && state->length != UNKNOWN_WORD;
}

static void set_path_mtu(struct sequence *sequence, u32 path_mtu)
{
	u32 kept = 0;

	sequence->path_mtu = path_mtu;
	if (is_read_of_known_length(&sequence->last)) {
		sequence->next += further_psns(&sequence->last, path_mtu);
		sequence->last.may_take_more = false;
	}
	for (u32 i = 0; i < sequence->gaps.count; i++) {
		struct gap gap = sequence->gaps.items[i];

		if (is_read_of_known_length(&gap.before)) {
			gap.start += further_psns(&gap.before, path_mtu);
			gap.before.may_take_more = false;
		}
		if (gap.start < gap.end)
			sequence->gaps.items[kept++] = gap;
	}
	sequence->gaps.count = kept;
}

/* Or NULL. */
static struct gap *find_gap(const struct sequence *sequence, s64 psn)
{
	for (u32 low = 0, high = sequence->gaps.count; low < high;) {
		struct gap *gap = &sequence->gaps.items[(low + high) / 2];

		if (psn < gap->start)
			high = (low + high) / 2;
		else if (psn >= gap->end)
			low = (low + high) / 2 + 1;
		else
			return gap;
	}
	return NULL;
}

bool sequence_lacks(const struct sequence *sequence, s64 psn)
{
	return psn < sequence->lowest || psn >= sequence->next || find_gap(sequence, psn);
}

/* A request for the rest of a read is shorter by one path MTU for each PSN that it passes over. */
static void learn_from_repeated_read(struct sequence *sequence, const struct event *request)
{
	s64 psn = sequence_extend(sequence, request->psn);
	const struct gap *gap = find_gap(sequence, psn);
	u64 passed;

	if (!gap || !is_read_of_known_length(&gap->before))
		return;
	passed = psn - gap->start + hwcnt_read_psns(gap->before.length, 0);
	for (u32 mtu = HWCNT_MIN_PATH_MTU; mtu <= HWCNT_MAX_PATH_MTU; mtu *= 2) {
		if (request->word + passed * mtu == gap->before.length) {
			set_path_mtu(sequence, mtu);
			return;
		}
	}
}

void sequence_observe(struct sequence *sequence, const struct event *event)
{
	if (sequence->path_mtu)
		return;
	sequence->largest_payload = MAX(sequence->largest_payload, event->payload);
	if (event_fills_mtu(event))
		set_path_mtu(sequence, event->payload);
	else if (!event->is_response && event->operation == OPERATION_READ)
		learn_from_repeated_read(sequence, event);
}

static void insert_gap(struct sequence *sequence, struct memory *memory, u32 index, struct gap gap)
{
	if (gap.start >= gap.end || !MAKE_ROOM(memory, &sequence->gaps))
		return;
	memmove(sequence->gaps.items + index + 1, sequence->gaps.items + index,
		(sequence->gaps.count++ - index) * sizeof(gap));
	sequence->gaps.items[index] = gap;
}

static void erase_gaps(struct sequence *sequence, u32 index, u32 count)
{
	sequence->gaps.count -= count;
	memmove(sequence->gaps.items + index, sequence->gaps.items + index + count,
		(sequence->gaps.count - index) * sizeof(struct gap));
}

/* Returns whether @psn was in a gap. */
static bool fill_gap(struct sequence *sequence, struct memory *memory, const struct event *request,
		     s64 psn)
{
	struct gap *gap = find_gap(sequence, psn), below, above;
	u32 index;

	if (!gap)
		return false;
	index = gap - sequence->gaps.items;
	below = above = *gap;
	below.end = psn;
	below.next_operation = request->operation;
	below.next_place = request->place;
	above.start = psn + sequence_psns_of(sequence, request);
	above.before = state_after(sequence, request, psn == gap->start ? &gap->before : NULL);

	erase_gaps(sequence, index, 1);
	insert_gap(sequence, memory, index, above);
	insert_gap(sequence, memory, index, below);
	return true;
}

/* Whether some path MTU that the payloads allow makes the read before take all of the gap. */
static bool belongs_to_read(const struct sequence *sequence, const struct gap *gap)
{
	if (!gap->before.may_take_more)
		return false;
	if (gap->before.length == UNKNOWN_WORD)
		return true;
	for (u32 mtu = HWCNT_MAX_PATH_MTU;
	     mtu >= MAX(HWCNT_MIN_PATH_MTU, sequence->largest_payload); mtu /= 2)
		if (further_psns(&gap->before, mtu) == gap->end - gap->start)
			return true;
	return false;
}

/* Returns how many of the gap's PSNs belong to the message that it starts in. */
static u64 count_rest_of_message(struct sequence *sequence, const struct gap *gap)
{
	struct operation_counts *operation = &sequence->operations[gap->before.operation];
	u64 psns = gap->end - gap->start, left = gap->before.length, mtu = sequence->path_mtu;

	if (!gap->before.is_unfinished || !mtu)
		return 0;
	if (left != UNKNOWN_WORD) {
		operation->bytes += MIN(left, psns * mtu);
		return MIN(psns, (left + mtu - 1) / mtu);
	}
	if (psns > 1)
		return 0;
	if (gap->next_place & PLACE_FIRST)
		sequence->lacks_bytes = true;
	else
		operation->bytes += mtu;
	return 1;
}

/* Counts what a gap must have held, and notes what cannot be known of it. */
static void count_gap(struct sequence *sequence, const struct gap *gap, s64 acknowledged)
{
	u64 psns;

	if (belongs_to_read(sequence, gap))
		return;
	psns = gap->end - gap->start - count_rest_of_message(sequence, gap);
	if (acknowledged > gap->start)
		sequence->missed_packets += MIN(acknowledged, gap->end) - gap->start;
	if (psns == 1 && !(gap->next_place & PLACE_FIRST) && sequence->path_mtu) {
		sequence->operations[gap->next_operation].messages++;
		sequence->operations[gap->next_operation].bytes += sequence->path_mtu;
	} else if (psns) {
		sequence->lacks_messages = sequence->lacks_bytes = true;
	}
}

static void give_up_old_gaps(struct sequence *sequence, s64 acknowledged)
{
	u32 count = sequence->gaps.count, old = 0;

	if (count > MOST_GAPS)
		old = MOST_GAPS / 2;
	else if (count > MOST_ACKNOWLEDGED_GAPS &&
		 sequence->gaps.items[MOST_ACKNOWLEDGED_GAPS].end <= acknowledged)
		old = MOST_ACKNOWLEDGED_GAPS / 2;
	if (!old)
		return;
	for (u32 i = 0; i < old; i++)
		count_gap(sequence, &sequence->gaps.items[i], acknowledged);
	erase_gaps(sequence, 0, old);
}

static void note_size(struct operation_counts *operation, u32 size)
{
	operation->min_size = MIN(operation->min_size, size);
	operation->max_size = MAX(operation->max_size, size);
}

/* No header has a send's size. Resends take part, since its first copy may lack a packet. */
static void measure_send(struct sequence *sequence, const struct event *request, s64 psn,
			 s64 acknowledged)
{
	struct send *send = &sequence->send, *interrupted = &sequence->interrupted_send;
	bool is_earlier = interrupted->start == send->start ? interrupted->next < send->next :
							      interrupted->next > send->next;

	if (send->next != NO_PSN && psn != send->next &&
	    (interrupted->next < acknowledged || is_earlier))
		*interrupted = *send;
	if (request->place == PLACE_FIRST) {
		*send = (struct send){ psn, psn };
	} else if (psn == interrupted->next) {
		*send = *interrupted;
		interrupted->next = NO_PSN;
	}
	if (psn != send->next)
		return;
	send->next = request->place & PLACE_LAST ? NO_PSN : psn + 1;
	if (request->place == PLACE_LAST)
		note_size(&sequence->operations[OPERATION_SEND],
			  (psn - send->start) * sequence->path_mtu + request->payload);
}

static void count_request(struct sequence *sequence, const struct event *request)
{
	struct operation_counts *operation = &sequence->operations[request->operation];

	operation->messages += request->place & PLACE_FIRST;
	operation->bytes += event_bytes(request);
	if (request->word != UNKNOWN_WORD)
		note_size(operation, request->word);
	else if (request->operation == OPERATION_READ)
		sequence->lacks_bytes = true;
	else if (request->place == PLACE_ONLY)
		note_size(operation, request->payload);
}

static void add_highest(struct sequence *sequence, struct memory *memory,
			const struct event *request, s64 psn, s64 acknowledged)
{
	bool is_next = psn == sequence->next;

	if (!is_next) {
		insert_gap(sequence, memory, sequence->gaps.count,
			   (struct gap){ sequence->next, psn, sequence->last, request->operation,
					 request->place });
		give_up_old_gaps(sequence, acknowledged);
	}
	sequence->last = state_after(sequence, request, is_next ? &sequence->last : NULL);
	sequence->next = psn + sequence_psns_of(sequence, request);
}

static void add_lowest(struct sequence *sequence, struct memory *memory,
		       const struct event *request, s64 psn)
{
	insert_gap(sequence, memory, 0,
		   (struct gap){ psn + sequence_psns_of(sequence, request), sequence->lowest,
				 state_after(sequence, request, NULL), sequence->lowest_operation,
				 sequence->lowest_place });
	sequence->lowest = psn;
	sequence->lowest_operation = request->operation;
	sequence->lowest_place = request->place;
}

bool sequence_add(struct sequence *sequence, struct memory *memory, const struct event *request,
		  s64 psn, s64 acknowledged)
{
	bool is_first_copy = true;

	if (psn >= sequence->next) {
		add_highest(sequence, memory, request, psn, acknowledged);
	} else {
		if (psn < sequence->lowest)
			add_lowest(sequence, memory, request, psn);
		else
			is_first_copy = fill_gap(sequence, memory, request, psn);
		give_up_old_gaps(sequence, acknowledged);
	}
	if (is_first_copy)
		count_request(sequence, request);
	if (request->operation == OPERATION_SEND)
		measure_send(sequence, request, psn, acknowledged);
	return is_first_copy;
}

void sequence_describe(const struct sequence *sequence, s64 acknowledged,
		       struct connection_counts *counts)
{
	struct sequence ended = *sequence;

	for (u32 i = 0; i < sequence->gaps.count; i++)
		count_gap(&ended, &sequence->gaps.items[i], acknowledged);
	/* The capture has missed the last requests, and has their acknowledgement. */
	if (acknowledged > sequence->next)
		count_gap(&ended,
			  &(struct gap){ sequence->next, acknowledged, sequence->last, 0,
					 PLACE_FIRST },
			  acknowledged);
	if (!(sequence->lowest_place & PLACE_FIRST))
		ended.operations[sequence->lowest_operation].messages++;

	memcpy(counts->operations, ended.operations, sizeof(counts->operations));
	counts->missed_packets = ended.missed_packets;
	counts->lacks_messages = ended.lacks_messages;
	counts->lacks_bytes = ended.lacks_bytes;
}
