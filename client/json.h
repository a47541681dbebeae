/*
 * json.h
 *	  JSON values in memory.  A result is one of these from first row to file.
 *
 * Readers accept NULL and values of the wrong type, and then give nothing.
 * Nothing is freed: the program is short-lived and its data small.
 */
#ifndef CLIENT_JSON_H
#define CLIENT_JSON_H

#include "lib/stringinfo.h"

typedef enum JsonType
{
	JSON_LITERAL, /* true, false or null */
	JSON_NUMBER,
	JSON_STRING,
	JSON_ARRAY,
	JSON_OBJECT
} JsonType;

typedef struct Json
{
	JsonType type;
	const char *key; /* if it is in an object */
	const char *text; /* of a scalar; numbers keep their digits */
	struct Json *first;
	struct Json *last;
	struct Json *next;
} Json;

extern Json *json_new(JsonType type, const char *text);
extern Json *json_new_number(double value);
extern Json *json_add(Json *container, const char *key, Json *value);
extern void json_add_string(Json *container, const char *key, const char *text);

extern Json *json_first(const Json *container);
extern Json *json_get(const Json *object, const char *key);
extern int json_count(const Json *container);
extern bool json_is(const Json *value, JsonType type);
extern const char *json_scalar(const Json *value);
extern const char *json_text(const Json *object, const char *key);
extern double json_number(const Json *object, const char *key);
extern bool json_has_string(const Json *array, const char *text);

extern void json_write(StringInfo out, const Json *value, int depth);

/* json_read.c.  NULL if the text is not JSON; *problem then says why. */
extern Json *json_read(const char *text, size_t size, const char **problem);

#endif /* CLIENT_JSON_H */
