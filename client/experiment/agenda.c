/*
 * agenda.c
 *	  Plans the rows of each command.
 */
#include "postgres_fe.h"

#include "experiment/agenda.h"
#include "platform/host.h"
#include "sides/server_facts.h"
#include "support/errors.h"

#define SWEEP_TITLE "Throughput by workers"

PlannedRow
row_with_sides(Section heading, int count, const PlannedSide *sides)
{
	PlannedRow row = {0};

	(void) list_add(&row.sections, heading);
	for (int side = 0; side < count; side++)
		(void) list_add(&row.sides, sides[side]);
	return row;
}

/* A tool has made sides of the operands, as only it can load a file. */
static PlannedSides
sides_of_operands(const Options *options, const char *usual)
{
	PlannedSides sides = options->plan.sides;

	for (int i = sides.count; options->plan.sides.count == 0 && i < options->operands.count; i++)
		(void) list_add(&sides, (PlannedSide){options->operands.items[i]});
	if (sides.count == 0 && usual != NULL)
		(void) list_add(&sides, (PlannedSide){usual});
	return sides;
}

/* A lock's name may hold lists, as in "ttas:max_pauses=1,8". */
static PlannedSides
variants_of(const PlannedSide *side, int most)
{
	PlannedSides variants = {0};
	Words names = {0};

	add_lock_variants(&names, side->runs, most);
	for_each(name, &names)
		list_add(&variants, *side)->runs = *name;
	return variants;
}

static void
plan_run(Agenda *agenda)
{
	PlannedRow row = row_with_sides((Section){SECTION_RUN, "Single runs"}, 1,
									sides_of_operands(agenda->options, "s_lock").items);

	row.levels = "all_cpus";
	add_row(agenda, &row);
}

/* The locks and paths take turns in one row.  A file has a cluster of its own, and so a row of its own. */
static void
plan_sweep(Agenda *agenda)
{
	PlannedSides sides = sides_of_operands(agenda->options, NULL);
	PlannedRow together = row_with_sides((Section){SECTION_SWEEP, SWEEP_TITLE}, 0, NULL);

	for_each(side, &sides)
	{
		PlannedRow apart = row_with_sides(together.sections.items[0], 1, side);
		PlannedSides variants = variants_of(side, MAX_SIDES);

		if (has_own_servers(&apart))
			add_row(agenda, &apart);
		else
			list_append(&together.sides, &variants);
	}
	if (together.sides.count > MAX_SIDES)
		fail("these lists make more than %d locks", MAX_SIDES);
	if (together.sides.count > 0)
		add_row(agenda, &together);
}

/* Each variant of the candidate gets a section. */
static void
plan_comparison(Agenda *agenda)
{
	PlannedSides sides = sides_of_operands(agenda->options, NULL);
	PlannedSides candidates = variants_of(&sides.items[1], MAX_ROWS);

	for_each(candidate, &candidates)
	{
		PlannedRow row = row_with_sides((Section){SECTION_COMPARE}, 2,
										(PlannedSide[]){sides.items[0], *candidate});

		add_row(agenda, &row);
	}
}

/* Each path has rows of its own, so that one does not evict another's pages or fill its queues. */
static void
plan_paths(Agenda *agenda)
{
	PlannedSides sides = sides_of_operands(agenda->options, NULL);
	bool takes_all = sides.count == 0;
	Facts available = available_paths(agenda->session, takes_all);

	for (int i = 0; takes_all && i < available.count; i++)
		(void) list_add(&sides, (PlannedSide){available.items[i].name});
	for_each(side, &sides)
	{
		Section heading = {SECTION_SWEEP, SWEEP_TITLE, .name = side->row_name,
						   .stands_for = side->file != NULL
							   ? psprintf("the last statement of %s", side->file)
							   : find_fact(&available, side->runs)};
		PlannedRow row = row_with_sides(heading, 1, side);

		row.default_fields = "think_ns=0";
		add_row(agenda, &row);
	}
}

static void
plan_servers(Agenda *agenda)
{
	const Options *options = agenda->options;
	const char *lock =
		options->with_pgbench ? NULL : sides_of_operands(options, "s_lock").items->runs;
	PlannedSide given[] = {{lock, options->servers[0]}, {lock, options->servers[1]}};
	const PlannedSide *sides = options->plan.sides.count > 0 ? options->plan.sides.items : given;
	int instances = sides[0].servers.count;
	Section heading = {lock == NULL ? SECTION_PGBENCH : SECTION_SERVERS,
					   psprintf("%s on two servers, %d instance%s each",
								lock == NULL			  ? "pgbench"
									: sides->file != NULL ? sides->file
														  : lock,
								instances, instances > 1 ? "s" : "")};
	PlannedRow row = row_with_sides(heading, 2, sides);

	if (instances == 0 || instances > MAX_INSTANCES || sides[1].servers.count != instances)
		fail_usage(
			"servers needs --baseline and --candidate, each the same number of times, at most %d",
			MAX_INSTANCES);
	row.pgbench = options->pgbench_arguments;
	add_row(agenda, &row);
}

static void
add_host_fact(void *facts, const char *name, const char *value)
{
	(void) list_add((Facts *) facts, (Fact){name, value ? pg_strdup(value) : NULL});
}

/* Counts that a tool has made on this kind of CPU get the description of the machine, as timings do. */
static void
take_rows_of_plan(Agenda *agenda)
{
	const Plan *plan = &agenda->options->plan;
	const SectionList *finished = &plan->result.sections;

	for_each(row, &plan->rows)
		add_row(agenda, row);
	if (plan->rows.count > 0 || finished->count == 0 || is_timed(finished->items) ||
		finished->items->cpu != NULL)
		return;
	agenda->result.environment = (Facts){0};
	describe_host(&(FactSink){add_host_fact, &agenda->result.environment});
	list_append(&agenda->result.environment, &plan->result.environment);
}

/* A custom lock exists only in a build that was given its header. */
static void
name_custom_lock(Agenda *agenda)
{
	const char *header = find_fact(&agenda->result.environment, "custom_lock");
	bool used = false;
	Words command = {0};

	for_each(row, &agenda->rows)
		for (int side = 0; side < row->sides->count; side++)
			used |= row->sides->names[side] && strncmp(row->sides->names[side], "custom", 6) == 0;
	if (!used || *header == '\0')
		return;
	(void) list_add(&command, psprintf("CUSTOM_LOCK=%s", header));
	for_each(word, &agenda->result.command)
		(void) list_add(&command,
						command.count == 1 && strcmp(*word, "spinbench") == 0 ? "tools/bench"
																			  : *word);
	agenda->result.command = command;
}

void
make_agenda(Agenda *agenda, const Options *options)
{
	static void (*const plan_rows_of[])(Agenda *) = {[COMMAND_RUN] = plan_run,
													 [COMMAND_SWEEP] = plan_sweep,
													 [COMMAND_COMPARE] = plan_comparison,
													 [COMMAND_SURVEY] = plan_survey,
													 [COMMAND_SERVERS] = plan_servers,
													 [COMMAND_PATHS] = plan_paths,
													 [COMMAND_PLAN] = take_rows_of_plan};

	/* The plan's finished sections come after those that we time. */
	*agenda = (Agenda){options, new_result(options)};
	agenda->result.sections = (SectionList){0};
	if (options->command != COMMAND_SERVERS && options->command != COMMAND_PLAN)
		meet_one_server(agenda);
	plan_rows_of[options->command](agenda);
	add_pgbench_control(agenda);
	name_custom_lock(agenda);
	if (options->idle > 0 && agenda->rows.count > 0)
		connect_idle_clients(agenda);
}
