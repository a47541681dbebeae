/*
 * work.h
 *	  The one routine that burns hold and think time for every lock.
 */
#ifndef WORKER_WORK_H
#define WORKER_WORK_H

extern uint64 do_work(uint64 chain, uint32 loops);
extern double measure_loops_per_us(void);

#endif /* WORKER_WORK_H */
