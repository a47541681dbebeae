/*
 * cpulist.h
 *	  Ordered lists of CPU numbers, written as in "0,2-5".
 */
#ifndef PLATFORM_CPULIST_H
#define PLATFORM_CPULIST_H

#define MAX_CPUS 4096
#define MAX_NODES 1024

typedef struct CpuList
{
	int count;
	int16 cpus[MAX_CPUS];
} CpuList;

extern bool cpulist_parse(const char *text, CpuList *list);
extern bool cpulist_parse_mask(const char *text, CpuList *list);
extern int cpulist_position(const CpuList *list, int cpu);

#endif /* PLATFORM_CPULIST_H */
