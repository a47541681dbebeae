/*
 * list.c
 *	  Lists of words, to and from text.
 */
#include "postgres_fe.h"

#include "lib/stringinfo.h"

#include "support/list.h"

const char *
joined(const Words *words, const char *separator)
{
	StringInfo text = makeStringInfo();

	for_each(word, words)
		appendStringInfo(text, "%s%s", word > words->items ? separator : "", *word);
	return text->data;
}

/* Such as "a, b and 3 more". */
const char *
some_of(const Words *words, int most)
{
	StringInfo text = makeStringInfo();

	for (int i = 0; i < Min(words->count, most); i++)
		appendStringInfo(text, "%s%s",
						 i == 0						 ? ""
							 : i + 1 == words->count ? " and "
													 : ", ",
						 words->items[i]);
	if (words->count > most)
		appendStringInfo(text, " and %d other%s", words->count - most,
						 words->count - most > 1 ? "s" : "");
	return text->data;
}

bool
lists_word(const char *words, const char *word)
{
	return strstr(psprintf(" %s ", words), psprintf(" %s ", word)) != NULL;
}
