/*
 * student.h
 *	  Student's t distribution.
 */
#ifndef COMMON_STUDENT_H
#define COMMON_STUDENT_H

extern double student_t(double confidence, int degrees);

#endif /* COMMON_STUDENT_H */
