/*
 * json_write.c
 *	  A result as JSON, one value to a line so that a mail client has little to
 *	  wrap.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/shortest_dec.h"

#include "result/members.h"

typedef struct Writer
{
	StringInfo out;
	int depth;
	bool empty; /* the innermost array or object is */
} Writer;

static void put_object(Writer *writer, const void *object, const Member *members, int section_bit);

static void
put_text(StringInfo out, const char *text)
{
	if (text == NULL)
	{
		appendStringInfoString(out, "null");
		return;
	}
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

/* JSON has no infinity, so it is a string, as in PostgreSQL's to_json(). */
static void
put_number(StringInfo out, double number)
{
	char *digits = double_to_shortest_decimal(number);

	if (isfinite(number))
		appendStringInfoString(out, digits);
	else
		put_text(out, isnan(number) ? NULL : digits);
	pfree(digits);
}

/* Begins an array's next item, or with a key an object's.  Returns where it goes. */
static StringInfo
next_item(Writer *writer, const char *key)
{
	appendStringInfo(writer->out, "%s\n%*s", writer->empty ? "" : ",", writer->depth, "");
	writer->empty = false;
	if (key != NULL)
	{
		put_text(writer->out, key);
		appendStringInfoString(writer->out, ": ");
	}
	return writer->out;
}

static void
open_with(Writer *writer, char bracket)
{
	appendStringInfoChar(writer->out, bracket);
	writer->depth++;
	writer->empty = true;
}

static void
close_with(Writer *writer, char bracket)
{
	writer->depth--;
	if (!writer->empty)
		appendStringInfo(writer->out, "\n%*s", writer->depth, "");
	appendStringInfoChar(writer->out, bracket);
	writer->empty = false;
}

static void
put_workload(Writer *writer, const Workload *workload)
{
	for (const WorkloadField *field = workload_fields; field->name; field++)
	{
		const char *text = field_text(workload, field);

		if (field_is_text(field) || text == NULL)
			put_text(next_item(writer, field->name), text);
		else
			appendStringInfoString(next_item(writer, field->name), text);
	}
}

static void
put_items(Writer *writer, const void *object, const Member *member)
{
	const void *place = member_of(object, member);
	const LIST_OF(char) *objects = place;

	switch (member->type)
	{
		case MEMBER_WORDS:
			for_each(word, (const Words *) place)
				put_text(next_item(writer, NULL), *word);
			break;
		case MEMBER_NUMBERS:
			for_each(number, (const Numbers *) place)
				put_number(next_item(writer, NULL), *number);
			break;
		case MEMBER_FACTS:
			for_each(fact, (const Facts *) place)
				put_text(next_item(writer, fact->name), fact->value);
			break;
		case MEMBER_SHARES:
			for_each(share, (const Shares *) place)
				put_number(next_item(writer, share->name), share->amount);
			break;
		case MEMBER_WORKLOAD:
			put_workload(writer, *(const Workload *const *) place);
			break;
		case MEMBER_OBJECTS:
			for (int i = 0; i < objects->count; i++)
			{
				next_item(writer, NULL);
				put_object(writer, objects->items + i * member->item_size, member->item_members, 0);
			}
			break;
		case MEMBER_ROWS:
			for_each(row, &((const Section *) object)->rows)
			{
				next_item(writer, NULL);
				put_object(writer, row, row_members(), 1 << ((const Section *) object)->type);
			}
			break;
		default:
			for_each(section, &((const Result *) object)->sections)
			{
				next_item(writer, NULL);
				put_object(writer, section, section_members, 0);
			}
	}
}

static void
put_member(Writer *writer, const void *object, const Member *member)
{
	const void *place = member_of(object, member);
	bool keyed = member->type >= MEMBER_FACTS && member->type <= MEMBER_WORKLOAD;

	if ((member->type == MEMBER_WORKLOAD && *(const Workload *const *) place == NULL) ||
		(member->type == MEMBER_FACTS && ((const Facts *) place)->count == 0))
		return;
	next_item(writer, member->name);
	if (member->type == MEMBER_NUMBER)
		put_number(writer->out, *(const double *) place);
	else if (member->type == MEMBER_BOOL)
		appendStringInfoString(writer->out, member_text(object, member));
	else if (member->type < MEMBER_WORDS)
		put_text(writer->out, member_text(object, member));
	else
	{
		open_with(writer, keyed ? '{' : '[');
		put_items(writer, object, member);
		close_with(writer, keyed ? '}' : ']');
	}
}

static void
put_object(Writer *writer, const void *object, const Member *members, int section_bit)
{
	open_with(writer, '{');
	for (const Member *member = members; member->name; member++)
		if (member->sections == 0 || (member->sections & section_bit))
			put_member(writer, object, member);
	close_with(writer, '}');
}

void
write_result(StringInfo out, const Result *result)
{
	put_object(&(Writer){out}, result, result_members, 0);
	appendStringInfoChar(out, '\n');
}
