/*
 * cpu_order.h
 *	  The orders in which workers take CPUs, and the grammar of "pin".
 */
#ifndef PLATFORM_CPU_ORDER_H
#define PLATFORM_CPU_ORDER_H

#include "platform/topology.h"

typedef enum PinOrder
{
	PIN_LIST = -1, /* as the user lists them */
	PIN_NONE,
	PIN_SPREAD, /* a thread of every core, then the second threads */
	PIN_COMPACT, /* core after core */
	PIN_BY_CACHE, /* cache after cache, and spread within each */
	PIN_BY_SOCKET, /* socket after socket, likewise */
	PIN_ACROSS_SOCKETS /* spread, with each worker on the next socket */
} PinOrder;

/* A workload's pin, such as "by_socket@node1" or "0,2-5". */
typedef struct Pin
{
	PinOrder order;
	CpuList listed;
	int lock_node; /* UNKNOWN_PLACE unless it names one */
} Pin;

/* By PinOrder; ends with NULL. */
extern const char *const pin_names[];

extern bool parse_pin(const char *text, Pin *pin);
extern void order_cpus(const Topology *machine, PinOrder order, CpuList *cpus);

#endif /* PLATFORM_CPU_ORDER_H */
