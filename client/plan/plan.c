/*
 * plan.c
 *	  Reads the plan that a tool has written.
 */
#include "postgres_fe.h"

#include "plan/plan.h"
#include "result/members.h"
#include "support/errors.h"
#include "support/text_file.h"

/* clang-format off */
static const Member side_members[] = {
	MEMBER_OF(PlannedSide, runs, TEXT, NOT_IN_CSV),
	MEMBER_OF(PlannedSide, servers, WORDS, NOT_IN_CSV),
	MEMBER_OF(PlannedSide, is_restored, BOOL, NOT_IN_CSV),
	MEMBER_OF(PlannedSide, has_many_layouts, BOOL, NOT_IN_CSV),
	MEMBER_OF(PlannedSide, file, TEXT, NOT_IN_CSV),
	MEMBER_OF(PlannedSide, row_name, TEXT, NOT_IN_CSV),
	MEMBER_OF(PlannedSide, origin, TEXT, NOT_IN_CSV),
	MEMBER_OF(PlannedSide, step_warns, BOOL, NOT_IN_CSV),
	{NULL}};

static const Member planned_row_members[] = {
	MEMBER_OF(PlannedRow, sections, SECTIONS, NOT_IN_CSV),
	OBJECTS_OF(PlannedRow, sides, PlannedSide, side_members),
	MEMBER_OF(PlannedRow, levels, TEXT, NOT_IN_CSV),
	MEMBER_OF(PlannedRow, default_fields, TEXT, NOT_IN_CSV),
	MEMBER_OF(PlannedRow, pgbench, WORDS, NOT_IN_CSV),
	MEMBER_OF(PlannedRow, server_options, TEXT, NOT_IN_CSV),
	{NULL}};

static const Member plan_members[] = {
	MEMBER_OF(Plan, tool, TEXT, NOT_IN_CSV),
	OBJECTS_OF(Plan, rows, PlannedRow, planned_row_members),
	OBJECTS_OF(Plan, sides, PlannedSide, side_members),
	MEMBER_OF(Plan, inputs, WORDS, NOT_IN_CSV),
	MEMBER_OF(Plan, time_budget, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Plan, spent_seconds, NUMBER, NOT_IN_CSV),
	MEMBER_OF(Plan, fault_file, TEXT, NOT_IN_CSV),
	{NULL}};
/* clang-format on */

Plan
load_plan(const char *path)
{
	StringInfo text = read_whole_file(path);
	Plan plan = {0};
	const char *problem = read_result(text->data, text->len, &plan.result);

	if (problem != NULL || (problem = read_object(text->data, text->len, &plan, plan_members)))
		fail("could not read the plan \"%s\": %s", path, problem);
	return plan;
}
