/*
 * json.c
 *	  JSON values in memory, and writing them out.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/shortest_dec.h"

#include "json.h"

Json *
json_new(JsonType type, const char *text)
{
	Json *value = pg_malloc0(sizeof(Json));

	value->type = type;
	value->text = text;
	return value;
}

Json *
json_new_number(double value)
{
	return json_new(JSON_NUMBER, double_to_shortest_decimal(value));
}

/* Takes the value over, out of any container it was in.  Returns it. */
Json *
json_add(Json *container, const char *key, Json *value)
{
	value->key = key;
	value->next = NULL;
	if (container->last != NULL)
		container->last->next = value;
	else
		container->first = value;
	return container->last = value;
}

void
json_add_string(Json *container, const char *key, const char *text)
{
	json_add(container, key, text ? json_new(JSON_STRING, text) : json_new(JSON_LITERAL, "null"));
}

bool
json_is(const Json *value, JsonType type)
{
	return value != NULL && value->type == type;
}

Json *
json_first(const Json *container)
{
	return container ? container->first : NULL;
}

Json *
json_get(const Json *object, const char *key)
{
	for (Json *member = json_is(object, JSON_OBJECT) ? object->first : NULL; member;
		 member = member->next)
		if (strcmp(member->key, key) == 0)
			return member;
	return NULL;
}

int
json_count(const Json *container)
{
	int count = 0;

	for (const Json *item = json_first(container); item; item = item->next)
		count++;
	return count;
}

/* The text of any scalar but null. */
const char *
json_scalar(const Json *value)
{
	if (value == NULL || (value->type == JSON_LITERAL && strcmp(value->text, "null") == 0))
		return NULL;
	return value->text;
}

/* "" if there is none. */
const char *
json_text(const Json *object, const char *key)
{
	const char *text = json_scalar(json_get(object, key));

	return text ? text : "";
}

/* NaN if there is none. */
double
json_number(const Json *object, const char *key)
{
	const Json *value = json_get(object, key);
	double number = json_is(value, JSON_NUMBER) ? strtod(value->text, NULL) : NAN;

	return isfinite(number) ? number : NAN;
}

bool
json_has_string(const Json *array, const char *text)
{
	for (const Json *item = json_first(array); item; item = item->next)
		if (item->type == JSON_STRING && strcmp(item->text, text) == 0)
			return true;
	return false;
}

static void
write_string(StringInfo out, const char *text)
{
	appendStringInfoChar(out, '"');
	for (; *text != '\0'; text++)
	{
		if (*text == '"' || *text == '\\')
			appendStringInfo(out, "\\%c", *text);
		else if ((unsigned char) *text < ' ')
			appendStringInfo(out, "\\u%04x", *text);
		else
			appendStringInfoChar(out, *text);
	}
	appendStringInfoChar(out, '"');
}

/* One value to a line, so that a mail client has little to wrap. */
void
json_write(StringInfo out, const Json *value, int depth)
{
	bool object = value->type == JSON_OBJECT;

	if (value->type == JSON_STRING)
		write_string(out, value->text);
	else if (value->text != NULL)
		appendStringInfoString(out, value->text);
	else
	{
		appendStringInfoChar(out, object ? '{' : '[');
		for (const Json *item = value->first; item; item = item->next)
		{
			appendStringInfo(out, "\n%*s", depth + 1, "");
			if (object)
			{
				write_string(out, item->key);
				appendStringInfoString(out, ": ");
			}
			json_write(out, item, depth + 1);
			if (item->next)
				appendStringInfoChar(out, ',');
			else
				appendStringInfo(out, "\n%*s", depth, "");
		}
		appendStringInfoChar(out, object ? '}' : ']');
	}
}
