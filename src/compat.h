/*
 * compat.h
 *	  Every difference between PostgreSQL 14 and master that we meet.
 *
 * Patches are made on development commits, where the version number says nothing
 * of what exists yet.  So tools/build-facts reads each SERVER_HAS line below,
 * looks for the pattern in that header of the server, with all white space
 * squeezed to single spaces, and defines HAS_NAME as 1 or 0 in build_facts.h.
 */
#ifndef COMPAT_H
#define COMPAT_H

#include "build_facts.h"

#if PG_VERSION_NUM < 140000
#error "test_spinlock_contention needs PostgreSQL 14 or later"
#endif

#define HEADER_VERSION_NUM PG_VERSION_NUM

#define SERVER_HAS(name, header, pattern)

/* clang-format off */
SERVER_HAS(VARATT_H, "varatt.h", ".")
SERVER_HAS(QUEUE_FLUSHING, "storage/shm_mq.h", "shm_mq_send[(][^)]*force_flush")
SERVER_HAS(RESERVED_PREFIXES, "utils/guc.h", "void MarkGUCPrefixReserved")
SERVER_HAS(OBJECT_ACLCHECK, "utils/acl.h", " object_aclcheck[(]")
SERVER_HAS(POWER_CAS_HINT, "port/atomics/arch-ppc.h", "lwarx %0,0,%5,1")
SERVER_HAS(NAMED_WAIT_EVENTS, "utils/wait_event.h", "WaitEventExtensionNew[(]const char")
SERVER_HAS(NAMED_TRANCHES, "storage/lwlock.h", "LWLockNewTrancheId[(]const char")
SERVER_HAS(SIGNAL_INFO, "c.h", "define SIGNAL_ARGS [^#]*pg_siginfo")
SERVER_HAS(FILE_LOCATORS, "storage/relfilelocator.h", ".")
SERVER_HAS(BULK_EXTENSION, "storage/bufmgr.h", "define BMR_REL")
SERVER_HAS(FLUSH_TIMELINE, "access/xlog.h", "GetFlushRecPtr[(]TimeLineID")
SERVER_HAS(COUNTED_SETTINGS, "utils/guc_tables.h", "get_guc_variables[(]int")
SERVER_HAS(PORTALS_RUN_ONCE, "tcop/pquery.h", "bool run_once")
SERVER_HAS(SHARED_STATISTICS, "utils/pgstat_internal.h", ".")
SERVER_HAS(PRNG, "common/pg_prng.h", ".")
SERVER_HAS(DSHASH_COPYING, "lib/dshash.h", "copy_function")
SERVER_HAS(JSON_ACTION_RESULTS, "common/jsonapi.h", "JsonParseErrorType [(][*]json_struct_action")
SERVER_HAS(JSON_LEXER_REUSE, "common/jsonapi.h", "makeJsonLexContextCstringLen[(]JsonLexContext")
/* clang-format on */

#ifndef FRONTEND

#include "storage/lwlock.h"
#include "storage/shm_mq.h"
#include "utils/guc.h"
#include "utils/wait_event.h"
#if HAS_VARATT_H
#include "varatt.h"
#endif

#if HAS_QUEUE_FLUSHING
#define queue_send(queue, message, nowait, flush) shm_mq_sendv(queue, message, 1, nowait, flush)
#else
#define queue_send(queue, message, nowait, flush) shm_mq_sendv(queue, message, 1, nowait)
#endif

#if HAS_RESERVED_PREFIXES
#define reserve_setting_prefix(prefix) MarkGUCPrefixReserved(prefix)
#else
#define reserve_setting_prefix(prefix) EmitWarningsOnPlaceholders(prefix)
#endif

#if HAS_OBJECT_ACLCHECK
#define may_execute(function, role) \
	object_aclcheck(ProcedureRelationId, function, role, ACL_EXECUTE)
#define may_create_in_database(database, role) \
	object_aclcheck(DatabaseRelationId, database, role, ACL_CREATE)
#else
#define may_execute(function, role) pg_proc_aclcheck(function, role, ACL_EXECUTE)
#define may_create_in_database(database, role) pg_database_aclcheck(database, role, ACL_CREATE)
#endif

/* As in the server's compare-and-swap on POWER. */
#if HAS_POWER_CAS_HINT
#define POWER_CAS_HINT ",1"
#define POWER_CAS_BARRIER "lwsync"
#else
#define POWER_CAS_HINT ""
#define POWER_CAS_BARRIER "isync"
#endif

#if HAS_NAMED_WAIT_EVENTS
#define named_wait_event(name) WaitEventExtensionNew(name)
#else
#define named_wait_event(name) PG_WAIT_EXTENSION
#endif

#if HAS_NAMED_TRANCHES
#define new_tranche(name) LWLockNewTrancheId(name)
#define name_tranche(id, name) ((void) 0)
#else
#define new_tranche(name) LWLockNewTrancheId()
#define name_tranche(id, name) LWLockRegisterTranche(id, name)
#endif

#if HAS_FILE_LOCATORS
#define FileLocator RelFileLocator
#define database_of_page(tag) ((tag).dbOid)
#define relation_of_page(tag) RelidByRelfilenumber((tag).spcOid, (tag).relNumber)
#else
#define FileLocator RelFileNode
#define database_of_page(tag) ((tag).rnode.dbNode)
#define relation_of_page(tag) RelidByRelfilenode((tag).rnode.spcNode, (tag).rnode.relNode)
#endif

#if HAS_PRNG
#include "common/pg_prng.h"
#define seed_server_random(seed) pg_prng_seed(&pg_global_prng_state, seed)
#define server_random() pg_prng_uint64(&pg_global_prng_state)
#else
#define seed_server_random(seed) srandom((unsigned) (seed))
#define server_random() ((uint64) random())
#endif

/* Adds a page to the relation as an INSERT does, and returns it pinned. */
#if HAS_BULK_EXTENSION
#define extend_relation(relation, buffer) \
	(*(buffer) = ExtendBufferedRel(BMR_REL(relation), MAIN_FORKNUM, NULL, 0))
#else
#define extend_relation(relation, buffer) \
	(LockRelationForExtension(relation, ExclusiveLock), *(buffer) = ReadBuffer(relation, P_NEW), \
	 UnlockRelationForExtension(relation, ExclusiveLock))
#endif

#if HAS_FLUSH_TIMELINE
#define flushed_wal_position() GetFlushRecPtr(NULL)
#else
#define flushed_wal_position() GetFlushRecPtr()
#endif

#if HAS_COUNTED_SETTINGS
#define all_settings(count) get_guc_variables(count)
#else
#define all_settings(count) (*(count) = GetNumConfigOptions(), get_guc_variables())
#endif

#if HAS_PORTALS_RUN_ONCE
#define run_whole_portal(portal, is_top_level, completion) \
	PortalRun(portal, FETCH_ALL, is_top_level, true, None_Receiver, None_Receiver, completion)
#else
#define run_whole_portal(portal, is_top_level, completion) \
	PortalRun(portal, FETCH_ALL, is_top_level, None_Receiver, None_Receiver, completion)
#endif

/* For the end of a dshash_parameters. */
#if HAS_DSHASH_COPYING
#define COPYING_BYTES .copy_function = dshash_memcpy
#else
#define COPYING_BYTES
#endif

#if HAS_SIGNAL_INFO
#define FORWARDED_SIGNAL_ARGS postgres_signal_arg, pg_siginfo
#else
#define FORWARDED_SIGNAL_ARGS postgres_signal_arg
#endif

#else /* FRONTEND */

#if HAS_JSON_ACTION_RESULTS
#define JSON_ACTION JsonParseErrorType
#define JSON_ACTION_DONE JSON_SUCCESS
#else
#define JSON_ACTION void
#define JSON_ACTION_DONE
#endif

#if HAS_JSON_LEXER_REUSE
#define new_json_lexer(text, size) makeJsonLexContextCstringLen(NULL, text, size, PG_UTF8, true)
#else
#define new_json_lexer(text, size) makeJsonLexContextCstringLen(text, size, PG_UTF8, true)
#endif

#endif /* FRONTEND */

#endif /* COMPAT_H */
