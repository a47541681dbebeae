/*
 * checks.h
 *	  The errors for a number out of range and for an unknown name.
 */
#ifndef SQL_CHECKS_H
#define SQL_CHECKS_H

extern void check_range(const char *name, double value, double least, double most);
extern int choose_name(const char *what, const char *text, const char *const *names);

#endif /* SQL_CHECKS_H */
