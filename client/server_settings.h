/*
 * server_settings.h
 *	  How two servers' settings differ.
 */
#ifndef CLIENT_SERVER_SETTINGS_H
#define CLIENT_SERVER_SETTINGS_H

#include "session.h"

extern void note_differing_settings(Session *baseline, Session *candidate, Json *environments[2]);

#endif /* CLIENT_SERVER_SETTINGS_H */
