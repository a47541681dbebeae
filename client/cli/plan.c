/*
 * plan.c
 *	  Reads a plan file.
 */
#include "postgres_fe.h"

#include "cli/plan.h"
#include "result/members.h"
#include "support/errors.h"

/* clang-format off */
static const Member counts_members[] = {
	MEMBER_OF(PlannedCounts, instructions, NUMBER, NONE),
	MEMBER_OF(PlannedCounts, atomics, NUMBER, NONE),
	MEMBER_OF(PlannedCounts, instructions_spread, NUMBER, NONE),
	MEMBER_OF(PlannedCounts, atomics_spread, NUMBER, NONE),
	MEMBER_OF(PlannedCounts, changes, WORDS, NONE),
	{NULL}};

static const Member question_members[] = {
	MEMBER_OF(PlannedQuestion, name, TEXT, NONE),
	MEMBER_OF(PlannedQuestion, title, TEXT, NONE),
	MEMBER_OF(PlannedQuestion, stands_for, TEXT, NONE),
	MEMBER_OF(PlannedQuestion, stress, BOOL, NONE),
	MEMBER_OF(PlannedQuestion, sides, WORDS, NONE),
	MEMBER_OF(PlannedQuestion, fields, TEXT, NONE),
	MEMBER_OF(PlannedQuestion, workers, WORDS, NONE),
	MEMBER_OF(PlannedQuestion, control, BOOL, NONE),
	MEMBER_OF(PlannedQuestion, two_servers, BOOL, NONE),
	{"counted", MEMBER_OBJECTS, offsetof(PlannedQuestion, counted),
		.item_members = counts_members, .item_size = sizeof(PlannedCounts)},
	MEMBER_OF(PlannedQuestion, pgbench, WORDS, NONE),
	MEMBER_OF(PlannedQuestion, server_options, TEXT, NONE),
	{NULL}};

static const Member plan_members[] = {
	MEMBER_OF(Plan, command, WORDS, NONE),
	MEMBER_OF(Plan, about, FACTS, NONE),
	MEMBER_OF(Plan, versions, WORDS, NONE),
	MEMBER_OF(Plan, changed_functions, WORDS, NONE),
	{"questions", MEMBER_OBJECTS, offsetof(Plan, questions),
		.item_members = question_members, .item_size = sizeof(PlannedQuestion)},
	MEMBER_OF(Plan, counts_only, BOOL, NONE),
	MEMBER_OF(Plan, layouts, NUMBER, NONE),
	MEMBER_OF(Plan, layout_seed, NUMBER, NONE),
	MEMBER_OF(Plan, log_name, TEXT, NONE),
	MEMBER_OF(Plan, seconds_left, NUMBER, NONE),
	{NULL}};
/* clang-format on */

Plan
load_plan(const char *path)
{
	StringInfo bytes = read_whole_file(path);
	Plan plan = {0};
	const char *problem = read_object(bytes->data, bytes->len, &plan, plan_members);

	if (problem != NULL)
		fail("could not read the plan \"%s\": %s", path, problem);
	return plan;
}
