/*
 * warnings.h
 *	  What a reader must know before trusting a figure.
 */
#ifndef COMMON_WARNINGS_H
#define COMMON_WARNINGS_H

typedef enum WarningCode
{
#define WARNING_CODE(code, meaning) WARN_##code,
#include "common/warning_list.h"
#undef WARNING_CODE
	WARNING_COUNT
} WarningCode;

/* A set of codes. */
typedef uint32 Warnings;

#define WARNING_BIT(code) ((Warnings) 1 << (code))

typedef struct WarningText
{
	const char *code;
	const char *meaning;
} WarningText;

extern const WarningText warning_texts[WARNING_COUNT];

extern Warnings warnings_that_apply(const bool applies[WARNING_COUNT]);
extern Warnings warnings_of_pair(Warnings baseline, Warnings candidate);

#endif /* COMMON_WARNINGS_H */
