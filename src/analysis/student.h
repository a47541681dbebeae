/*
 * student.h
 *	  Student's t distribution.
 */
#ifndef ANALYSIS_STUDENT_H
#define ANALYSIS_STUDENT_H

extern double student_t(double confidence, int degrees);

#endif /* ANALYSIS_STUDENT_H */
