/*
 * postgres_fe.h
 *	  The few names of PostgreSQL's that spinplan's sources use, in terms of the C library.
 *
 * The tools compile those sources with this header in place of all of PostgreSQL's.
 */
#ifndef SPINPLAN_POSTGRES_FE_H
#define SPINPLAN_POSTGRES_FE_H

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef long long int64;
typedef unsigned long long uint64;
typedef int32_t int32;
typedef uint32_t uint32;
typedef size_t Size;

#define PG_VERSION "not needed"
#define PG_INT32_MAX INT32_MAX
#define PG_INT64_MAX INT64_MAX
#define INT64_FORMAT "%lld"
#define INT64CONST(number) number##LL
#define UINT64CONST(number) number##ULL
#define PG_BINARY_R "rb"
#define PG_BINARY_W "wb"
#define NAMEDATALEN 64
#define PG_UTF8 6

#define Assert(condition) ((void) 0)
#define Max(a, b) ((a) > (b) ? (a) : (b))
#define Min(a, b) ((a) < (b) ? (a) : (b))
#define lengthof(array) (sizeof(array) / sizeof((array)[0]))
#define CppAsString(name) #name
#define CppAsString2(name) CppAsString(name)
#define MAXALIGN(size) (((size) + 7) / 8 * 8)
#define IS_HIGHBIT_SET(c) ((unsigned char) (c) &0x80)
#define pg_attribute_printf(text, first) __attribute__((format(printf, text, first)))

#define palloc(size) pg_realloc(NULL, size)
#define palloc0(size) pg_malloc0(size)
#define pg_malloc(size) pg_realloc(NULL, size)
#define repalloc pg_realloc
#define pfree free
#define pg_free free
#define pg_strdup(text) psprintf("%s", text)
#define pstrdup pg_strdup
#define pnstrdup(text, length) psprintf("%.*s", (int) (length), text)
#define pg_strcasecmp strcasecmp
#define pg_strncasecmp strncasecmp
#define pg_ascii_tolower tolower
#define strlcpy(to, from, size) snprintf(to, size, "%s", from)

extern void *pg_realloc(void *memory, size_t size);
extern void *pg_malloc0(size_t size);
extern char *psprintf(const char *format, ...) pg_attribute_printf(1, 2);
extern char *double_to_shortest_decimal(double number);
extern int pg_encoding_verifymbstr(int encoding, const char *text, int length);

typedef struct StringInfoData
{
	char *data;
	int len;
} StringInfoData, *StringInfo;

extern StringInfo initStringInfo(StringInfo text);
extern void appendBinaryStringInfo(StringInfo text, const char *more, int length);
extern void appendStringInfoString(StringInfo text, const char *more);

#define makeStringInfo() initStringInfo(pg_malloc(sizeof(StringInfoData)))
#define resetStringInfo initStringInfo
#define appendStringInfo(text, ...) appendStringInfoString(text, psprintf(__VA_ARGS__))
#define appendStringInfoChar(text, c) appendBinaryStringInfo(text, &(char){c}, 1)
#define appendStringInfoSpaces(text, count) appendStringInfo(text, "%*s", count, "")

#endif /* SPINPLAN_POSTGRES_FE_H */
