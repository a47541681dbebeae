/*
 * disk_guard.h
 *	  Ends a run before it fills a disk of the cluster.
 */
#ifndef SCRATCH_DISK_GUARD_H
#define SCRATCH_DISK_GUARD_H

extern void start_disk_guard(void);
extern void stop_disk_guard(void);

/* If the error is the guard's own cancel, rewrites it to say so.  The guard must be stopped. */
extern void explain_disk_guard(ErrorData *error);

#endif /* SCRATCH_DISK_GUARD_H */
