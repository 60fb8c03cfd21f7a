// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Looks things up in the table of words.c. */
#include "vocabulary.h"

const struct hwcnt_definition *hwcnt_definition_get(size_t index)
{
	return index < word_count ? &words[index].public : NULL;
}

const struct hwcnt_definition *hwcnt_definition_find(const char *name)
{
	FOR_EACH(word, words, word_count)
		if (!strcmp(word->public.name, name))
			return &word->public;
	return NULL;
}

const struct hwcnt_source *hwcnt_definition_get_source(const struct hwcnt_definition *definition,
						       size_t index)
{
	const struct source *source = ((const struct word *)definition)->sources;

	for (; source->public.raw; source++)
		if (!index--)
			return &source->public;
	return NULL;
}

static bool source_uses(const struct hwcnt_source *source, const char *raw)
{
	return !strcmp(source->raw, raw) || (source->plus && !strcmp(source->plus, raw));
}

word_set vocabulary_words_with(const char *raw)
{
	word_set users = 0;

	FOR_EACH(word, words, word_count)
		for (const struct source *source = word->sources; source->public.raw; source++)
			if (source_uses(&source->public, raw))
				users |= word_bit(word);
	return users;
}

uint32_t vocabulary_drivers_with(const char *raw)
{
	uint32_t drivers = 0;

	FOR_EACH(word, words, word_count)
		for (const struct source *source = word->sources; source->public.raw; source++)
			if (source_uses(&source->public, raw))
				drivers |= BIT(source->driver);
	return drivers;
}
