/*
 * json_read.c
 *	  Fills a result in from JSON, as PostgreSQL's parser comes upon each value.
 *
 * Nothing is kept of a key that is unknown or a value of the wrong type, so the
 * memory used is in proportion to the result.  result_file.c checks afterwards
 * that nothing essential is missing.
 */
#include "postgres_fe.h"

#include <math.h>
#include <setjmp.h>

#include "common/jsonapi.h"
#include "mb/pg_wchar.h"

#include "common/names.h"
#include "compat.h"
#include "result/members.h"

/* The parser recurses, and outside the server nothing guards its stack. */
#define MAX_DEPTH 32

/* Facts are looked up one by one. */
#define MAX_FACTS 1000

/* An open array or object.  If it has no target, it is being passed over. */
typedef struct Frame
{
	void *target;
	const Member *members; /* if the target is one of our structs */
	const Member *member; /* else what it is */
	bool seen[MAX_MEMBERS];
} Frame;

typedef struct Reader
{
	Frame root;
	Frame frames[MAX_DEPTH];
	int depth;
	char *key;
	const char *problem;
	jmp_buf give_up; /* before PostgreSQL 16 an action cannot fail */
} Reader;

static void
refuse(Reader *reader, const char *problem)
{
	reader->problem = problem;
	longjmp(reader->give_up, 1);
}

/* Returns NULL if the last key is none of the struct's members. */
static const Member *
member_for_key(Reader *reader, Frame *frame)
{
	for (int i = 0; frame->members[i].name; i++)
	{
		if (strcmp(frame->members[i].name, reader->key) != 0)
			continue;
		if (frame->seen[i])
			refuse(reader, psprintf("an object has the key \"%s\" twice", reader->key));
		frame->seen[i] = true;
		return &frame->members[i];
	}
	return NULL;
}

static Frame
frame_of_member(Reader *reader, Frame *outer, bool keyed)
{
	const Member *member = member_for_key(reader, outer);
	Frame frame = {.member = member};

	if (member == NULL || member->type < MEMBER_WORDS ||
		keyed != (member->type >= MEMBER_FACTS && member->type <= MEMBER_WORKLOAD))
		return frame;
	frame.target = member_of(outer->target, member);
	if (member->type == MEMBER_WORKLOAD)
	{
		Workload *workload = pg_malloc(sizeof(Workload));

		*workload = default_workload(PATTERN_TIGHT);
		frame.target = *(Workload **) frame.target = workload;
	}
	return frame;
}

static Frame
frame_of_item(Frame *list)
{
	if (list->member->type == MEMBER_ROWS)
		return (Frame){list_add((ResultRows *) list->target, empty_row()), row_members()};
	if (list->member->type == MEMBER_SECTIONS)
		return (Frame){list_add((SectionList *) list->target, (Section){SECTION_INVALID}),
					   section_members};
	if (list->member->type == MEMBER_OBJECTS)
	{
		LIST_OF(char) *objects = list->target;
		size_t size = list->member->item_size;

		objects->items = with_room_for_more(objects->items, objects->count, size);
		return (Frame){memset(objects->items + size * objects->count++, 0, size),
					   list->member->item_members};
	}
	return (Frame){0};
}

static void
open_frame(Reader *reader, bool keyed)
{
	Frame *outer = reader->depth > 0 ? &reader->frames[reader->depth - 1] : NULL;
	Frame frame = {0};

	if (reader->depth == MAX_DEPTH)
		refuse(reader, "it is nested more than " CppAsString2(MAX_DEPTH) " deep");
	if (outer == NULL)
		frame = keyed ? reader->root : frame;
	else if (outer->members != NULL)
		frame = frame_of_member(reader, outer, keyed);
	else if (outer->target != NULL && keyed)
		frame = frame_of_item(outer);
	reader->frames[reader->depth++] = frame;
}

static JSON_ACTION
open_object(void *reader)
{
	open_frame(reader, true);
	return JSON_ACTION_DONE;
}

static JSON_ACTION
open_array(void *reader)
{
	open_frame(reader, false);
	return JSON_ACTION_DONE;
}

static JSON_ACTION
close_frame(void *state)
{
	Reader *reader = state;
	Frame *frame = &reader->frames[--reader->depth];

	/* A row is far larger than "{}", so a file of those must be refused at once. */
	if (frame->members == row_members() && isnan(((ResultRow *) frame->target)->workers))
		refuse(reader, "a row has no number for \"workers\"");
	return JSON_ACTION_DONE;
}

static JSON_ACTION
note_key(void *state, char *key, bool null)
{
	Reader *reader = state;

	pg_free(reader->key);
	reader->key = key;
	return JSON_ACTION_DONE;
}

static double
as_number(const char *token, JsonTokenType type)
{
	bool infinite = strcmp(token + (*token == '-'), "Infinity") == 0;

	return type == JSON_TOKEN_NUMBER || infinite ? strtod(token, NULL) : NAN;
}

static const char *
as_text(const char *token, JsonTokenType type)
{
	return type == JSON_TOKEN_NULL ? NULL : pg_strdup(token);
}

static void
set_member(void *object, const Member *member, const char *token, JsonTokenType type)
{
	void *place = member_of(object, member);

	if (member->type == MEMBER_NUMBER)
		*(double *) place = as_number(token, type);
	else if (member->type == MEMBER_TEXT)
		*(const char **) place = as_text(token, type);
	else if (member->type == MEMBER_BOOL)
		*(bool *) place = type == JSON_TOKEN_TRUE;
	else if (member_choices(member) != NULL)
		*(int *) place = find_name(token, member_choices(member));
}

static void
set_workload_field(Reader *reader, Workload *workload, const char *text)
{
	const WorkloadField *field = find_workload_field(reader->key);
	char *end;

	if (field == NULL || text == NULL)
		return;

	/* A script that has saved the file again may have written 50 as 50.0, or 10000000 as 1e7. */
	if (!field_is_text(field) && strtod(text, &end) == rint(strtod(text, NULL)) && end != text &&
		*end == '\0')
		text = psprintf("%.0f", strtod(text, NULL));
	if (!set_field_text(workload, field, text))
		refuse(reader, psprintf("a workload has no valid \"%s\"", field->name));
}

static void
add_item(Reader *reader, Frame *list, const char *token, JsonTokenType type)
{
	MemberType sort = list->member->type;

	if (sort == MEMBER_NUMBERS)
		(void) list_add((Numbers *) list->target, as_number(token, type));
	else if (sort == MEMBER_WORDS && type == JSON_TOKEN_STRING)
		(void) list_add((Words *) list->target, pg_strdup(token));
	else if (sort == MEMBER_SHARES && isfinite(as_number(token, type)))
		(void) list_add((Shares *) list->target,
						(Share){pg_strdup(reader->key), as_number(token, type)});
	else if (sort == MEMBER_FACTS && ((Facts *) list->target)->count < MAX_FACTS)
		(void) list_add((Facts *) list->target,
						(Fact){pg_strdup(reader->key), as_text(token, type)});
	else if (sort == MEMBER_WORKLOAD)
		set_workload_field(reader, list->target, as_text(token, type));
	else if (sort != MEMBER_SHARES)
		refuse(reader, psprintf("it has no valid list of \"%s\"", list->member->name));
}

static JSON_ACTION
take_scalar(void *state, char *token, JsonTokenType type)
{
	Reader *reader = state;
	Frame *frame = reader->depth > 0 ? &reader->frames[reader->depth - 1] : NULL;
	const Member *member = frame && frame->members ? member_for_key(reader, frame) : NULL;

	if (member != NULL)
		set_member(frame->target, member, token, type);
	else if (frame != NULL && frame->members == NULL && frame->target != NULL)
		add_item(reader, frame, token, type);
	pg_free(token);
	return JSON_ACTION_DONE;
}

static const char *
syntax_problem(const JsonLexContext *lexer, const Reader *reader)
{
	const char *rest = lexer->token_terminator;
	bool at_bracket =
		lexer->token_start != NULL && (*lexer->token_start == '}' || *lexer->token_start == ']');

	if (reader->depth > 0 && rest[strspn(rest, " \t\r\n")] == '\0' && !at_bracket)
		return "it is truncated";
	return psprintf("it is not valid JSON at line %d", lexer->line_number);
}

const char *
read_object(const char *text, size_t size, void *object, const Member *members)
{
	Reader *reader = pg_malloc0(sizeof(Reader));
	JsonLexContext *lexer = new_json_lexer(unconstify(char *, text), size);
	JsonSemAction actions = {
		.semstate = reader,
		.object_start = open_object,
		.object_end = close_frame,
		.array_start = open_array,
		.array_end = close_frame,
		.object_field_start = note_key,
		.scalar = take_scalar,
	};
	size_t valid = pg_encoding_verifymbstr(PG_UTF8, text, (int) size);

	reader->root = (Frame){object, members};
	if (valid != size)
		return size - valid < 4 && text[valid] != '\0' ? "it is truncated" : "it is not UTF-8 text";
	if (setjmp(reader->give_up) == 0)
	{
		if (pg_parse_json(lexer, &actions) != JSON_SUCCESS)
			reader->problem = syntax_problem(lexer, reader);
	}
	return reader->problem;
}

const char *
read_result(const char *text, size_t size, Result *result)
{
	*result = empty_result();
	return read_object(text, size, result, result_members);
}

/* For a row of spinlock_run(), whose columns are a row's keys. */
const char *
read_row(const char *text, ResultRow *row)
{
	*row = empty_row();
	return read_object(text, strlen(text), row, row_members());
}
