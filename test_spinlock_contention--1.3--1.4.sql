\echo Use "ALTER EXTENSION test_spinlock_contention UPDATE TO '1.4'" to load this file. \quit

-- The first shows settings that only a superuser may see, and the others start workers.
REVOKE ALL ON FUNCTION spinlock_session, spinlock_trace, spinlock_trace_mark FROM PUBLIC;
