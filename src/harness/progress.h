/*
 * progress.h
 *	  Notices that tell a psql user how far a long call has got.
 */
#ifndef HARNESS_PROGRESS_H
#define HARNESS_PROGRESS_H

extern void progress_begin(double measuring_ns);
extern void progress_add(int64 measured_ns);
extern void progress_report(int64 now, int64 under_way_ns);

#endif /* HARNESS_PROGRESS_H */
