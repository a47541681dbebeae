/*
 * names.h
 *	  Names as users type them: letter case and spaces round them do not matter.
 */
#ifndef HARNESS_NAMES_H
#define HARNESS_NAMES_H

extern char *normal_name(const char *text, size_t length);
extern int choose_name(const char *what, const char *text, const char *const *names);

#endif /* HARNESS_NAMES_H */
