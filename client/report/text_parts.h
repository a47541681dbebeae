/*
 * text_parts.h
 *	  The parts of a text report.
 */
#ifndef REPORT_TEXT_PARTS_H
#define REPORT_TEXT_PARTS_H

#include "report/phrases.h"

typedef struct NamedEnvironment
{
	const char *name;
	const Facts *facts;
} NamedEnvironment;

typedef LIST_OF(NamedEnvironment) Environments;

/* answers.c */
extern void put_answers(StringInfo out, const Result *result);
extern const char *what_is_ruled_out(const ResultRow *row);

/* environment_text.c */
extern void add_environment(Environments *environments, const char *name, const Facts *facts);
extern void put_environments(StringInfo out, const Environments *environments);

/* section_text.c */
extern void put_section(StringInfo out, const Result *result, const Section *section, Facts *notes);
extern void put_section_details(StringInfo out, const char *lead, const Result *result,
								const Section *section);

/* shares_text.c */
extern void put_shares(StringInfo out, const Section *section);

#endif /* REPORT_TEXT_PARTS_H */
