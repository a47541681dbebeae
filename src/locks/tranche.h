/*
 * tranche.h
 *	  The one LWLock tranche of this cluster.
 */
#ifndef LOCKS_TRANCHE_H
#define LOCKS_TRANCHE_H

extern int cluster_tranche(void);

#endif /* LOCKS_TRANCHE_H */
