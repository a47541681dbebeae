/*
 * take.h
 *	  Ordinary backends contending on one lock of each kind for the cluster.
 */
#ifndef HARNESS_TAKE_H
#define HARNESS_TAKE_H

#include "harness/kinds.h"

extern int64 take_cluster_lock(const NamedLock *lock, Workload *workload, int iterations);

#endif /* HARNESS_TAKE_H */
