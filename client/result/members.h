/*
 * members.h
 *	  The keys of a result file, and where each is kept in the structs.  The
 *	  JSON reader, the JSON writer and the CSV writer all work from these lists.
 */
#ifndef RESULT_MEMBERS_H
#define RESULT_MEMBERS_H

#include "result/result.h"

#define MAX_MEMBERS 208

/* Those up to MEMBER_WORDS fit in a cell of a CSV file. */
typedef enum MemberType
{
	MEMBER_NUMBER,
	MEMBER_TEXT,
	MEMBER_BOOL,
	MEMBER_VERDICT,
	MEMBER_SECTION_TYPE,
	MEMBER_WORDS,
	MEMBER_NUMBERS,
	MEMBER_FACTS,
	MEMBER_SHARES,
	MEMBER_WORKLOAD,
	MEMBER_ROWS,
	MEMBER_SECTIONS,
	MEMBER_OBJECTS /* a list of any other struct */
} MemberType;

typedef struct Member
{
	const char *name;
	MemberType type;
	size_t offset;
	bool in_csv;
	int sections; /* a bit for each SectionType whose rows have it; 0 for all */
	const struct Member *item_members; /* these two are for MEMBER_OBJECTS */
	size_t item_size;
} Member;

#define IN_CSV true
#define NOT_IN_CSV false

/* clang-format off */
#define MEMBER_OF(Struct, name, type, csv) {#name, MEMBER_##type, offsetof(Struct, name), csv}
#define OBJECTS_OF(Struct, name, Item, members) \
	{#name, MEMBER_OBJECTS, offsetof(Struct, name), .item_members = (members), .item_size = sizeof(Item)}
/* clang-format on */

/* Each list ends with a NULL name. */
extern const Member result_members[];
extern const Member section_members[];
extern const Member *row_members(void);

#define member_of(object, member) ((void *) ((char *) (object) + (member)->offset))

extern const char *const *member_choices(const Member *member);
extern const char *member_text(const void *object, const Member *member);

/* json_read.c.  Fills in any struct.  Returns NULL, or what is wrong. */
extern const char *read_object(const char *text, size_t size, void *object, const Member *members);

#endif /* RESULT_MEMBERS_H */
