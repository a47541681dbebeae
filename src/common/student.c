/*
 * student.c
 *	  Student's t distribution, which neither PostgreSQL nor libm has.
 */
#include "common/base.h"

#include "common/student.h"

/*
 * P(|T| < sqrt(degrees) * tan(angle)).  For whole degrees of freedom this is a
 * finite series in the angle's cosine, with nothing to approximate.
 */
static double
central_probability(double angle, int degrees)
{
	bool odd = degrees % 2 == 1;
	double cosine = cos(angle);
	double term = odd ? cosine : 1;
	double sum = 0;

	for (int power = odd ? 1 : 0; power <= degrees - 2; power += 2)
	{
		sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

/* The t for which P(|T| < t) is the confidence. */
double
student_t(double confidence, int degrees)
{
	double low = 0;
	double high = M_PI_2;

	for (int i = 0; i < 60; i++)
	{
		double middle = (low + high) / 2;

		if (central_probability(middle, degrees) < confidence)
			low = middle;
		else
			high = middle;
	}
	return sqrt(degrees) * tan(high);
}
