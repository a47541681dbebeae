/*
 * host.h
 *	  Facts about the machine and its kernel, fit for a public list.
 */
#ifndef PLATFORM_HOST_H
#define PLATFORM_HOST_H

/* Receives one fact; value is NULL where it could not be read. */
typedef struct FactSink
{
	void (*put)(void *state, const char *name, const char *value);
	void *state;
} FactSink;

extern void put_fact(const FactSink *sink, const char *name, const char *value);
extern void put_number_fact(const FactSink *sink, const char *name, int64 value);
extern void describe_host(const FactSink *sink);
extern bool clock_is_coarse(void);

#endif /* PLATFORM_HOST_H */
