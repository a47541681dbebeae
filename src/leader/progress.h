/*
 * progress.h
 *	  Notices that tell a psql user how far a long call has got.
 */
#ifndef LEADER_PROGRESS_H
#define LEADER_PROGRESS_H

extern void progress_begin(void);
extern void progress_expect_end(int64 at);
extern void progress_report(int64 now);

#endif /* LEADER_PROGRESS_H */
