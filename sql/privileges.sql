-- Notices, of progress or of too few worker slots, depend on the machine.
SET client_min_messages = warning;

CREATE ROLE regress_spinlock_user;

SELECT proname, has_function_privilege('regress_spinlock_user', oid, 'EXECUTE') AS public
FROM pg_proc WHERE probin = 'test_spinlock_contention' ORDER BY proname COLLATE "C";

LOAD 'test_spinlock_contention';
SET ROLE regress_spinlock_user;
SELECT workers FROM spinlock_run(workers => 1, duration => '1ms');
SELECT spinlock_clock() > 0;
SELECT spinlock_topology();
SELECT spinlock_line_latency();
SELECT spinlock_round(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SET test_spinlock_contention.system_root = '/tmp';
SET test_spinlock_contention.starvation_limit = '1s';
RESET ROLE;

GRANT EXECUTE ON FUNCTION spinlock_run TO regress_spinlock_user;
SET ROLE regress_spinlock_user;
SELECT workers FROM spinlock_run(workers => 1, duration => '1ms');
SELECT spinlock_clock() > 0 AS follows_spinlock_run;
SELECT spinlock_session();
SET test_spinlock_contention.disk_reserve = 0;
RESET ROLE;

DROP OWNED BY regress_spinlock_user;
DROP ROLE regress_spinlock_user;
