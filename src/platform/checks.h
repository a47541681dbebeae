/*
 * checks.h
 *	  The errors for a number out of range and for an unknown name.
 */
#ifndef PLATFORM_CHECKS_H
#define PLATFORM_CHECKS_H

extern void check_range(const char *name, double value, double least, double most);
extern int choose_name(const char *what, const char *text, const char *const *names);

#endif /* PLATFORM_CHECKS_H */
