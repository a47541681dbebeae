/*
 * properties.h
 *	  What the property tests share.  They are seeded, and print TAP.
 */
#ifndef PROPERTIES_H
#define PROPERTIES_H

extern uint64 seed;

extern double uniform(void);
extern double normal(void);
extern int between(int least, int most);
extern bool close_to(double value, double expected, double tolerance);
extern void report(bool holds, const char *name);
extern int count_true(bool (*trial)(void), int tries);

#define ALWAYS(trial, tries) report(count_true(trial, tries) == (tries), #trial)

extern void test_arithmetic(void);
extern void test_scheduler(void);
extern void test_rounds(void);
extern void test_window(void);
extern void test_formats(void);
extern void test_machines(void);
extern void test_scripts(void);

#endif /* PROPERTIES_H */
