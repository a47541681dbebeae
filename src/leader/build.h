/*
 * build.h
 *	  Facts about the server and about how this module was built.
 */
#ifndef LEADER_BUILD_H
#define LEADER_BUILD_H

#include "platform/host.h"

extern void describe_build(const FactSink *sink);
extern bool server_has_assertions(void);
extern bool server_is_optimized(void);
extern bool headers_differ_from_server(void);

#endif /* LEADER_BUILD_H */
