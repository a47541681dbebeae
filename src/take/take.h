/*
 * take.h
 *	  Ordinary backends contending on one lock of each kind for the cluster.
 */
#ifndef TAKE_TAKE_H
#define TAKE_TAKE_H

#include "locks/kinds.h"

extern int64 take_cluster_lock(const NamedLock *lock, Workload *workload, int iterations);

#endif /* TAKE_TAKE_H */
