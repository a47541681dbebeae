/*
 * cpu_model.h
 *	  The name of the machine's CPUs.
 */
#ifndef PLATFORM_CPU_MODEL_H
#define PLATFORM_CPU_MODEL_H

#include "platform/sysfile.h"
#include "platform/topology.h"

/* Returns "model", or NULL if it is unknown. */
extern const char *cpu_model(const Topology *machine, char model[SYSFILE_LINE]);

#endif /* PLATFORM_CPU_MODEL_H */
