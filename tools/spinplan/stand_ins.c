/*
 * stand_ins.c
 *	  The functions of this folder's postgres_fe.h.
 */
#include "postgres_fe.h"

#include <iconv.h>
#include <math.h>

#include "support/errors.h"

void *
pg_realloc(void *memory, size_t size)
{
	memory = realloc(memory, Max(size, 1));
	if (memory == NULL)
		fail("out of memory");
	return memory;
}

void *
pg_malloc0(size_t size)
{
	return memset(pg_malloc(size), 0, size);
}

char *
psprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		fail("out of memory");
	va_end(arguments);
	return text;
}

char *
double_to_shortest_decimal(double number)
{
	return psprintf("%.15g", number);
}

/* Returns the length of the valid start of the text. */
int
pg_encoding_verifymbstr(int encoding, const char *text, int length)
{
	iconv_t converter = iconv_open("UTF-16LE", "UTF-8");
	size_t left = strnlen(text, length);
	size_t room = 2 * left;
	char *converted = pg_malloc(room);
	char *to = converted;
	char *from = (char *) text;

	(void) iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	free(converted);
	return (int) (from - text);
}

StringInfo
initStringInfo(StringInfo text)
{
	*text = (StringInfoData){pg_malloc0(1)};
	return text;
}

void
appendBinaryStringInfo(StringInfo text, const char *more, int length)
{
	text->data = pg_realloc(text->data, text->len + length + 1);
	memcpy(text->data + text->len, more, length);
	text->data[text->len += length] = '\0';
}

void
appendStringInfoString(StringInfo text, const char *more)
{
	appendBinaryStringInfo(text, more, (int) strlen(more));
}
