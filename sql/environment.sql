SELECT string_agg(name, E'\n') AS facts FROM spinlock_environment();

SELECT name, value = expected AS as_expected
FROM spinlock_environment() JOIN (VALUES
    ('server_version', current_setting('server_version')),
    ('assertions', current_setting('debug_assertions')),
    ('huge_pages', current_setting('huge_pages'))) e(name, expected) USING (name)
ORDER BY 1;

-- No path, which could name a user.
SELECT name FROM spinlock_environment() WHERE value ~ '(^|[ =])(-\w)?/\w';

SELECT count(*) = count(DISTINCT cpu) AND bool_or(usable) AS lists_cpus FROM spinlock_topology();

SELECT warning FROM spinlock_warnings();
