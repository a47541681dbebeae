/*
 * compat.h
 *	  Every difference between PostgreSQL 14 and master that we meet.
 */
#ifndef COMPAT_H
#define COMPAT_H

#if PG_VERSION_NUM < 140000
#error "test_spinlock_contention needs PostgreSQL 14 or later"
#endif

#define HEADER_VERSION_NUM PG_VERSION_NUM

#ifndef FRONTEND

#include "storage/lwlock.h"
#include "storage/shm_mq.h"
#include "utils/guc.h"
#include "utils/wait_event.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#if PG_VERSION_NUM >= 150000
#define QUEUES_CAN_BATCH true
#define queue_try_send(queue, size, data, flush) shm_mq_send(queue, size, data, true, flush)
#else
#define QUEUES_CAN_BATCH false
#define queue_try_send(queue, size, data, flush) \
	((void) (flush), shm_mq_send(queue, size, data, true))
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#endif

#if PG_VERSION_NUM >= 160000
#define may_execute(function, role) \
	object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE)
#else
#define may_execute(function, role) pg_proc_aclcheck(function, role, ACL_EXECUTE)
#endif

/* As in the server's compare-and-swap on POWER. */
#if PG_VERSION_NUM >= 160000
#define POWER_CAS_HINT ",1"
#define POWER_CAS_BARRIER "lwsync"
#else
#define POWER_CAS_HINT ""
#define POWER_CAS_BARRIER "isync"
#endif

#if PG_VERSION_NUM >= 170000
#define named_wait_event(name) WaitEventExtensionNew(name)
#else
#define named_wait_event(name) PG_WAIT_EXTENSION
#endif

#if PG_VERSION_NUM >= 190000
#define new_tranche(name) LWLockNewTrancheId(name)
#define name_tranche(id, name) ((void) 0)
#define FORWARDED_SIGNAL_ARGS postgres_signal_arg, pg_siginfo
#else
#define new_tranche(name) LWLockNewTrancheId()
#define name_tranche(id, name) LWLockRegisterTranche(id, name)
#define FORWARDED_SIGNAL_ARGS postgres_signal_arg
#endif

#else /* FRONTEND */

#if PG_VERSION_NUM >= 160000
#define JSON_ACTION JsonParseErrorType
#define JSON_ACTION_DONE JSON_SUCCESS
#else
#define JSON_ACTION void
#define JSON_ACTION_DONE
#endif

#if PG_VERSION_NUM >= 170000
#define new_json_lexer(text, size) makeJsonLexContextCstringLen(NULL, text, size, PG_UTF8, true)
#else
#define new_json_lexer(text, size) makeJsonLexContextCstringLen(text, size, PG_UTF8, true)
#endif

#endif /* FRONTEND */

#endif /* COMPAT_H */
