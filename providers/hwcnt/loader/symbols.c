// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Finds functions in the symbol tables of loaded objects, since a library that replaces both
 * dlsym() and dlvsym() has nothing left to ask for the real ones.
 *
 * A sanitizer calls dlsym() to find the C library's strcmp() and the like, and its own versions
 * crash until it has. So this file compares strings itself.
 */
#include <stddef.h>
#include <stdint.h>

#include "hwcnt_loader.h"
#include "loader.h"

/* In an entry of DT_VERSYM: this is not the symbol's default version. */
#define VERSION_HIDDEN 0x8000

/* The start of DT_GNU_HASH. A Bloom filter follows, then the buckets, then the symbols' hashes. */
struct gnu_hash {
	uint32_t buckets;
	uint32_t first_symbol;
	uint32_t filter_words;
	uint32_t filter_shift;
	ElfW(Addr) filter[];
};

bool loader_has_prefix(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (*text != *prefix)
			return false;
	return true;
}

static bool is_same(const char *a, const char *b)
{
	return loader_has_prefix(a, b) && loader_has_prefix(b, a);
}

/* Whether the dynamic linker has relocated an entry depends on the architecture. */
static const void *find_table(const struct link_map *object, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		ElfW(Addr) address = entry->d_un.d_ptr;

		if (entry->d_tag != tag)
			continue;
		if (address < object->l_addr)
			address += object->l_addr;
		return (const void *)address;
	}
	return NULL;
}

static uint32_t hash_name(const char *name)
{
	uint32_t hash = 5381;

	for (; *name; name++)
		hash = hash * 33 + (unsigned char)*name;
	return hash;
}

static void *find_version(const struct link_map *object, const char *name, bool is_hidden)
{
	const struct gnu_hash *table = find_table(object, DT_GNU_HASH);
	const ElfW(Half) *versions = find_table(object, DT_VERSYM);
	const ElfW(Sym) *symbols = find_table(object, DT_SYMTAB);
	const char *names = find_table(object, DT_STRTAB);
	const uint32_t *buckets, *hashes;

	if (!table || !table->buckets || !symbols || !names)
		return NULL;
	buckets = (const uint32_t *)(table->filter + table->filter_words);
	hashes = buckets + table->buckets;
	for (uint32_t i = buckets[hash_name(name) % table->buckets]; i; i++) {
		const ElfW(Sym) *symbol = &symbols[i];
		bool is_default = !versions || !(versions[i] & VERSION_HIDDEN);

		if (is_default != is_hidden && symbol->st_shndx != SHN_UNDEF &&
		    ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
		    is_same(names + symbol->st_name, name))
			return (void *)(object->l_addr + symbol->st_value);
		/* The lowest bit marks the last symbol of a bucket. */
		if (hashes[i - table->first_symbol] & 1)
			break;
	}
	return NULL;
}

static void *find_function(const struct link_map *object, const char *name)
{
	return find_version(object, name, false);
}

const struct link_map *loader_object_at(const void *address)
{
	struct link_map *object;
	Dl_info unused;

	return dladdr1(address, &unused, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

void *loader_function_beside(const void *address, const char *name)
{
	const struct link_map *object = loader_object_at(address);

	return object ? find_function(object, name) : NULL;
}

static const struct link_map *own_object(void)
{
	static const struct link_map *_Atomic known;

	if (!known)
		known = loader_object_at(find_function);
	return known;
}

void *loader_own_function(const char *name)
{
	return find_function(own_object(), name);
}

void *loader_own_optional(const char *name)
{
	return find_version(own_object(), name, true);
}

struct search {
	const struct link_map *start;
	const char *name;
	void *first;
	unsigned int count;
};

/* Called once, by dl_iterate_phdr(), whose lock keeps the list of objects as it is. */
static int search_objects(struct dl_phdr_info *unused, size_t size, void *data)
{
	struct search *search = data;

	for (const struct link_map *object = search->start->l_next; object;
	     object = object->l_next) {
		void *function = find_function(object, search->name);

		if (function && !search->count++)
			search->first = function;
	}
	return 1;
}

void *loader_first_function(const char *name, unsigned int *count)
{
	struct search search = { .start = own_object(), .name = name };

	dl_iterate_phdr(search_objects, &search);
	*count = search.count;
	return search.first;
}

/* The objects up to the C library were loaded at the start, so this part of the list is fixed. */
static void *find_next(void *_Atomic *known, const char *name)
{
	const struct link_map *object;
	void *found = *known;

	if (found)
		return found;
	object = own_object()->l_next;
	for (; object && !found; object = object->l_next)
		found = find_function(object, name);
	*known = found;
	return found;
}

dlsym_function *loader_next_dlsym(void)
{
	static void *_Atomic known;

	return find_next(&known, "dlsym");
}

dlvsym_function *loader_next_dlvsym(void)
{
	static void *_Atomic known;

	return find_next(&known, "dlvsym");
}
