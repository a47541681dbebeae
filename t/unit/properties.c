/*
 * properties.c
 *	  Runs the property tests of all the code that needs no server.
 */
#include "postgres_fe.h"

#include <math.h>

#include "common/random.h"
#include "properties.h"

uint64 seed = 20220406;

static int tests;

double
uniform(void)
{
	return ldexp((double) (random_next(&seed) >> 11) + 0.5, -53);
}

double
normal(void)
{
	return sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
}

int
between(int least, int most)
{
	return least + (int) random_below(&seed, most - least + 1);
}

bool
close_to(double value, double expected, double tolerance)
{
	return fabs(value - expected) <= tolerance * fmax(fabs(expected), 1);
}

void
report(bool holds, const char *name)
{
	printf("%sok %d - %s\n", holds ? "" : "not ", ++tests, name);
}

int
count_true(bool (*trial)(void), int tries)
{
	int count = 0;

	for (int i = 0; i < tries; i++)
		count += trial();
	return count;
}

int
main(void)
{
	test_arithmetic();
	test_scheduler();
	test_rounds();
	test_window();
	test_formats();
	test_machines();
	test_scripts();
	printf("1..%d\n", tests);
	return 0;
}
