// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "handles.h"

/* In blocks, since copying a whole table that has doubled would take milliseconds. */
#define BLOCK 32

struct fw_handle_entry {
	void *object;
	u32 next_vacant;
};

#define BLOCK_BYTES (BLOCK * sizeof(struct fw_handle_entry))

static size_t directory_size(u32 blocks)
{
	return blocks * sizeof(struct fw_handle_entry *);
}

/* The mask keeps a mispredicted bounds check inside the directory too. */
static struct fw_handle_entry *entry_of(const struct fw_handles *handles, u64 handle)
{
	return &handles->blocks[(handle - 1) / BLOCK & (handles->room - 1)][(handle - 1) % BLOCK];
}

static int grow_directory(struct fw_handles *handles, struct fw_user *user)
{
	u32 room = handles->room ? 2 * handles->room : 1;
	struct fw_handle_entry **blocks;
	void *memory;
	int err = fw_alloc_charged(user, directory_size(room), &memory);

	if (err)
		return err;
	blocks = memory;
	for (u32 i = 0; i < handles->count; i++)
		blocks[i] = handles->blocks[i];
	fw_free_charged(user, handles->blocks, directory_size(handles->room));
	handles->blocks = blocks;
	handles->room = room;
	return 0;
}

int fw_handles_reserve(struct fw_handles *handles, struct fw_user *user)
{
	void *block;
	int err;

	if (handles->vacant || handles->highest < handles->count * BLOCK)
		return 0;
	err = handles->count == handles->room ? grow_directory(handles, user) : 0;
	if (!err)
		err = fw_alloc_charged(user, BLOCK_BYTES, &block);
	if (!err)
		handles->blocks[handles->count++] = block;
	return err;
}

u32 fw_handles_add(struct fw_handles *handles, void *object)
{
	u32 handle = handles->vacant;

	if (handle)
		handles->vacant = entry_of(handles, handle)->next_vacant;
	else
		handle = ++handles->highest;
	entry_of(handles, handle)->object = object;
	return handle;
}

void *fw_handles_find(const struct fw_handles *handles, u64 handle)
{
	return handle - 1 < handles->highest ? entry_of(handles, handle)->object : NULL;
}

void fw_handles_remove(struct fw_handles *handles, u32 handle)
{
	*entry_of(handles, handle) = (struct fw_handle_entry){ .next_vacant = handles->vacant };
	handles->vacant = handle;
}

void fw_handles_destroy(struct fw_handles *handles, struct fw_user *user)
{
	for (u32 i = 0; i < handles->count; i++)
		fw_free_charged(user, handles->blocks[i], BLOCK_BYTES);
	fw_free_charged(user, handles->blocks, directory_size(handles->room));
}
