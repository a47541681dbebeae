/*
 * json_read.c
 *	  Builds a Json value with PostgreSQL's parser.
 */
#include "postgres_fe.h"

#include <setjmp.h>

#include "common/jsonapi.h"
#include "mb/pg_wchar.h"

#include "compat.h"
#include "json.h"

/* The parser recurses, and outside the server nothing guards its stack. */
#define MAX_DEPTH 32

/* Members are looked up one by one. */
#define MAX_MEMBERS 1000

typedef struct Builder
{
	Json *open[MAX_DEPTH + 1]; /* the first is an array round the document */
	int depth;
	const char *key;
	const char *problem;
	jmp_buf give_up; /* before PostgreSQL 16 an action cannot fail */
} Builder;

static void
refuse(Builder *builder, const char *problem)
{
	builder->problem = problem;
	longjmp(builder->give_up, 1);
}

static Json *
place(Builder *builder, Json *value)
{
	Json *container = builder->open[builder->depth];

	return json_add(container, container->type == JSON_OBJECT ? builder->key : NULL, value);
}

static void
open_container(Builder *builder, JsonType type)
{
	Json *container;

	if (builder->depth == MAX_DEPTH)
		refuse(builder, "it is nested more than " CppAsString2(MAX_DEPTH) " deep");
	container = place(builder, json_new(type, NULL));
	builder->open[++builder->depth] = container;
}

static JSON_ACTION
open_object(void *builder)
{
	open_container(builder, JSON_OBJECT);
	return JSON_ACTION_DONE;
}

static JSON_ACTION
open_array(void *builder)
{
	open_container(builder, JSON_ARRAY);
	return JSON_ACTION_DONE;
}

static JSON_ACTION
close_container(void *builder)
{
	((Builder *) builder)->depth--;
	return JSON_ACTION_DONE;
}

static JSON_ACTION
note_key(void *state, char *key, bool null)
{
	Builder *builder = state;

	if (json_count(builder->open[builder->depth]) == MAX_MEMBERS)
		refuse(builder, "an object has more than " CppAsString2(MAX_MEMBERS) " keys");
	if (json_get(builder->open[builder->depth], key) != NULL)
		refuse(builder, psprintf("an object has the key \"%s\" twice", key));
	builder->key = key;
	return JSON_ACTION_DONE;
}

static JSON_ACTION
add_scalar(void *builder, char *token, JsonTokenType type)
{
	if (type == JSON_TOKEN_STRING)
		place(builder, json_new(JSON_STRING, token));
	else
		place(builder, json_new(type == JSON_TOKEN_NUMBER ? JSON_NUMBER : JSON_LITERAL, token));
	return JSON_ACTION_DONE;
}

static const char *
syntax_problem(const JsonLexContext *lexer, const Builder *builder)
{
	const char *rest = lexer->token_terminator;
	bool at_bracket =
		lexer->token_start != NULL && (*lexer->token_start == '}' || *lexer->token_start == ']');

	if (builder->depth > 0 && rest[strspn(rest, " \t\r\n")] == '\0' && !at_bracket)
		return "it is truncated";
	return psprintf("it is not valid JSON at line %d", lexer->line_number);
}

/* The text must end with a zero byte, which "size" does not count. */
Json *
json_read(const char *text, size_t size, const char **problem)
{
	Builder *builder = pg_malloc0(sizeof(Builder));
	JsonLexContext *lexer = new_json_lexer(unconstify(char *, text), size);
	JsonSemAction actions = {
		.semstate = builder,
		.object_start = open_object,
		.object_end = close_container,
		.array_start = open_array,
		.array_end = close_container,
		.object_field_start = note_key,
		.scalar = add_scalar,
	};
	size_t valid = pg_encoding_verifymbstr(PG_UTF8, text, (int) size);

	builder->open[0] = json_new(JSON_ARRAY, NULL);
	if (valid != size)
		builder->problem =
			size - valid < 4 && text[valid] != '\0' ? "it is truncated" : "it is not UTF-8 text";
	else if (setjmp(builder->give_up) == 0)
	{
		if (pg_parse_json(lexer, &actions) != JSON_SUCCESS)
			builder->problem = syntax_problem(lexer, builder);
	}
	*problem = builder->problem;
	return *problem ? NULL : builder->open[0]->first;
}
