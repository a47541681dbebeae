-- Adds the extension to a database that a user's file has set up, and prints its schema.  In
-- pg_catalog, every role and every search_path finds it, and it is among none of the user's objects.
\set ON_ERROR_STOP on
SET allow_system_table_mods = on;
SET lock_timeout = '5s';
DO $$
DECLARE
	routine regprocedure;
BEGIN
	-- An installation that only serves pgbench may lack it.
	IF EXISTS (SELECT FROM pg_available_extensions WHERE name = 'test_spinlock_contention') THEN
		CREATE EXTENSION IF NOT EXISTS test_spinlock_contention SCHEMA pg_catalog;
		ALTER EXTENSION test_spinlock_contention UPDATE;
	END IF;
	FOR routine IN SELECT oid FROM pg_proc WHERE probin = 'test_spinlock_contention' LOOP
		EXECUTE format('GRANT EXECUTE ON ROUTINE %s TO PUBLIC', routine);
	END LOOP;
END $$;

-- The tracer is told the names of shared memory.
GRANT SELECT ON pg_shmem_allocations TO PUBLIC;
GRANT EXECUTE ON FUNCTION pg_get_shmem_allocations TO PUBLIC;
SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'test_spinlock_contention';
