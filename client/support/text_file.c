/*
 * text_file.c
 *	  Reading files that may have been through mail or Windows.
 */
#include "postgres_fe.h"

#include <iconv.h>

#include "mb/pg_wchar.h"

#include "support/errors.h"
#include "support/text_file.h"

StringInfo
read_whole_file(const char *path)
{
	FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, PG_BINARY_R);
	StringInfo bytes = makeStringInfo();
	char buffer[65536];
	size_t size;

	if (file == NULL)
		fail("could not open \"%s\": %m", path);
	while ((size = fread(buffer, 1, sizeof(buffer), file)) > 0)
	{
		if (bytes->len > MAX_FILE_MB * 1024 * 1024)
			fail("could not read \"%s\": it is larger than %d MB", path, MAX_FILE_MB);
		appendBinaryStringInfo(bytes, buffer, (int) size);
	}
	if (ferror(file))
		fail("could not read \"%s\": %m", path);
	fclose(file);
	return bytes;
}

/* What PowerShell's ">" and Notepad's "Unicode" write.  What cannot be converted stays, and is no UTF-8. */
static const char *
from_utf16(const char *bytes, size_t *size)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t left = *size;
	size_t room = 2 * left;
	char *text = pg_malloc0(room + 1);
	char *to = text;
	char *from = (char *) bytes;

	(void) iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	if (left > 1)
		return bytes;
	*size = to - text;
	return text;
}

const char *
as_utf8(const char *bytes, size_t *size)
{
	if (strncmp(bytes, "\xFF\xFE", 2) == 0 || strncmp(bytes, "\xFE\xFF", 2) == 0)
		return from_utf16(bytes, size);
	if (strncmp(bytes, "\xEF\xBB\xBF", 3) != 0)
		return bytes;
	*size -= 3;
	return bytes + 3;
}

bool
is_utf8(const char *text, size_t size)
{
	return pg_encoding_verifymbstr(PG_UTF8, text, (int) size) == (int) size;
}

const char *
file_name_of(const char *path)
{
	const char *name = path;

	for (const char *c = path; *c != '\0'; c++)
		if (*c == '/' && c[strspn(c, "/")] != '\0')
			name = c + 1;
	return name;
}

bool
has_suffix(const char *name, const char *suffix)
{
	return strlen(name) >= strlen(suffix) &&
		pg_strcasecmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}
