/*
 * warnings.c
 *	  Sets of warnings.
 */
#include "common/base.h"

#include "common/warnings.h"

_Static_assert(WARNING_COUNT < 8 * sizeof(Warnings), "too many warning codes");

const WarningText warning_texts[WARNING_COUNT] = {
#define WARNING_CODE(code, meaning) {#code, meaning},
#include "common/warning_list.h"
#undef WARNING_CODE
};

Warnings
warnings_that_apply(const bool applies[WARNING_COUNT])
{
	Warnings warnings = 0;

	for (int code = 0; code < WARNING_COUNT; code++)
		warnings |= applies[code] ? WARNING_BIT(code) : 0;
	return warnings;
}

/* If either side contended, the comparison was about contention. */
Warnings
warnings_of_pair(Warnings baseline, Warnings candidate)
{
	return (baseline | candidate) & ~((baseline ^ candidate) & WARNING_BIT(WARN_uncontended));
}
