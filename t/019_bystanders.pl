# A run harms nobody else's objects, and no server that was not declared disposable.
use strict;
use warnings;

use PostgreSQL::Test::Utils qw(slurp_file);
use SpinTest qw(start_node query start_command start_query finish eventually backend_of write_files
  nothing_left no_crash $PROMPTLY);
use Test::More;

my $node = start_node('bystanders', 'shared_buffers = 16MB', q{wal_keep_size = '10GB'});
my $data = $node->data_dir;
my $DISPOSABLE = 'SET test_spinlock_contention.disposable_cluster = on';
my $SCHEMAS = q{SELECT nspname FROM pg_namespace WHERE nspname LIKE '%scratch%' AND nspowner <> 'other'::regrole};

sub error_of
{
	my (@statements) = @_;
	return finish(start_query($node, @statements))->{err};
}

# The two ways in: with workers, and in the calling backend.
sub ways_to_run
{
	my ($path, $time, $steps) = @_;
	return ("SELECT spinlock_run(\$p\$$path\$p\$, 1, duration => '${\ ($time // '20ms')}')",
		"CALL spinlock_repeat(\$p\$$path\$p\$, ${\ ($steps // 2)})");
}

sub has_files
{
	return -e "$data/base/9999" || -e "$data/test_spinlock_contention.receipts";
}

# Starts a run with a set-up, and returns it and its schema.
sub start_with_schema
{
	my (@before) = @_;
	my $job = start_query($node, $DISPOSABLE, @before, (ways_to_run('sql:CREATE TABLE t (); SELECT 1', '1h'))[0]);
	my $schema;

	eventually(sub { $schema = query($node, "$SCHEMAS AND to_regclass(nspname || '.t') IS NOT NULL") }) or die "no schema\n";
	return ($job, $schema);
}

sub cancel
{
	my ($job) = @_;
	query($node, 'SELECT pg_cancel_backend(' . backend_of($node, 'spinlock_run') . ')');
	return finish($job, $PROMPTLY);
}

query(
	$node, q{CREATE ROLE runner; CREATE ROLE other; GRANT EXECUTE ON FUNCTION spinlock_run TO runner;
	GRANT CREATE ON DATABASE postgres TO other, runner; GRANT CREATE ON SCHEMA public TO other;
	CREATE TABLE t AS SELECT 1 AS n; GRANT ALL ON t TO runner; SELECT lo_create(777);
	CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1';
	SET allow_system_table_mods = on; SET ROLE other; CREATE SCHEMA pg_spinlock_scratch_0;
	GRANT USAGE ON SCHEMA pg_spinlock_scratch_0 TO PUBLIC;
	CREATE DOMAIN pg_spinlock_scratch_0.price AS int;
	CREATE FUNCTION pg_spinlock_scratch_0.f() RETURNS int LANGUAGE sql AS 'SELECT 1 / 0';
	CREATE TABLE orders (total pg_spinlock_scratch_0.price); INSERT INTO orders VALUES (5)});

write_files($data, 'base/9999/16385' => 'theirs');
for my $statements ([ ways_to_run('lock_weak') ], [ ways_to_run('buffer_shared') ], [ $DISPOSABLE, ways_to_run('sql_select') ])
{
	is(error_of(@{$statements}), q{}, $statements->[-1]);
	is(query($node, 'SELECT total FROM orders'), 5, 'leaves a schema that has a name like ours');
	is_deeply([ map { slurp_file($_) } glob "$data/base/9999/*" ], ['theirs'], 'and a file that lies beside ours');
}
unlink "$data/base/9999/16385";
is(error_of(ways_to_run('buffer_shared')), q{}, 'with an empty folder in our place');
ok(rmdir("$data/base/9999"), 'that stays too');
is(error_of($DISPOSABLE, ways_to_run('sql:SELECT f()')), q{}, q{another role's schema is not searched});

for my $sql ('SELECT lo_unlink(777)', 'DO $$BEGIN RESET transaction_read_only; DELETE FROM t; END$$',
	q{SELECT pg_logical_emit_message(false, 'x', repeat('x', 100000))})
{
	like(error_of('SET ROLE runner', $_), qr/0A000: SQL of your own .*disposable_cluster/, "refused: $_") for ways_to_run("sql:$sql");
}
is(query($node, 'SELECT count(*) FROM t, pg_largeobject_metadata'), 1, 'with nothing changed');
like(error_of($_), qr/0A000: .*slows other sessions' locks/, "refused: $_") for ways_to_run('lock_strong');

query(
	$node, q{CREATE TABLE rows_of AS SELECT 'runner'::name AS who; GRANT SELECT ON rows_of TO runner;
	ALTER TABLE rows_of ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON rows_of USING (who = session_user)});
is(error_of($DISPOSABLE, 'SET SESSION AUTHORIZATION runner', ways_to_run('sql:SELECT 1 / count(*) FROM rows_of')),
	q{}, q{workers have the caller's session user});

if ($^O eq 'linux')
{
	my $peak = q{substring(pg_read_file('/proc/self/status', 0, 9999) FROM 'VmHWM:\s*(\d+)')::int};
	is(error_of($DISPOSABLE, ways_to_run("sql:SELECT repeat('x', 1000 + n % 2), 1 / (CASE WHEN n % 50000 > 0 THEN 1 ELSE ($peak < 150000)::int END) FROM generate_series(1, 300000) n", '1ms', 1)),
		q{}, 'rows are thrown away as they come');
}

for my $sql ('SELECT pg_advisory_unlock(1)', q{DO $$BEGIN RAISE WARNING 'resource was not closed'; END$$})
{
	is(error_of($DISPOSABLE, (ways_to_run("sql:$sql", '1ms'))[0]), q{}, "a statement's warning is no corruption: $sql");
}
my $job = finish(start_query($node, $DISPOSABLE, 'SET ROLE runner', q{CALL spinlock_repeat('sql:CREATE TABLE u (); SELECT 1 / $1', 1)}, 'SELECT current_user'));
like("$job->{err}$job->{out}", qr/\AERROR:  22012: (?!.*ERROR).*^runner$/ms, 'an error after SET ROLE is reported as it is');
is(query($node, $SCHEMAS), q{}, 'and its set-up is removed');

query($node, 'CREATE TABLE real_one AS SELECT 1 AS n');
for my $tie ('CREATE TABLE whole (n int) PARTITION BY LIST (n); ALTER TABLE whole ATTACH PARTITION public.real_one DEFAULT',
	'CREATE TABLE owner (n int); CREATE STATISTICS public.real_statistics ON n, (n + 1) FROM owner')
{
	like(error_of($DISPOSABLE, (ways_to_run("sql:$tie; SELECT 1"))[0]), qr/is left in place.*real_\S+ would go/s, "a clean-up spares other schemas: $tie");
	is(query($node, 'TABLE real_one'), 1, 'and the real table is there');
	query($node, 'ALTER TABLE ' . query($node, $SCHEMAS) . '.whole DETACH PARTITION real_one') if $tie =~ /PARTITION/;
	query($node, 'DROP SCHEMA ' . query($node, $SCHEMAS) . ' CASCADE');
}
is(error_of($DISPOSABLE, ways_to_run(q{sql:CREATE TABLE t (id serial PRIMARY KEY, note text DEFAULT '' CHECK (id > 0)); CREATE VIEW v AS TABLE t; TABLE v})),
	q{}, 'what belongs to its own tables goes with them');

# With this reserve, the disk is "full" after 48 MB.
sub small_disk
{
	my ($free_kb) = finish(start_command('df', '-Pk', $data))->{out} =~ /(\d+) +\d+%/;
	return 'SET test_spinlock_contention.disk_reserve = ' . (int($free_kb / 1024) - 48);
}

my $flood = q{SELECT count(pg_logical_emit_message(false, 'x', repeat('x', 100000))) FROM generate_series(1, 20000)};
for my $call (ways_to_run('wal_insert', '1min', 10_000_000), ways_to_run("sql:$flood"), ways_to_run("sql:$flood; SELECT 1"))
{
	$job = finish(start_query($node, $DISPOSABLE, small_disk(), $call, 'SELECT pg_sleep(0.1), 7'));
	like("$job->{err}$job->{out}", qr/\AERROR:  53100: the disk .* MB free.*^[|]7$/ms, 'stops before the disk is full: ' . substr $call, 0, 45);
}
is(query($node, $SCHEMAS), q{}, 'and leaves no schema');

($job, my $schema) = start_with_schema('SET ROLE runner');
like(error_of('SET ROLE other', "CREATE TABLE $schema.theirs ()"), qr/42501/, q{no other role can add to a run's schema});
query($node, "CREATE VIEW onlooker AS SELECT FROM $schema.t; CREATE TABLE $schema.of_a_superuser ()");
cancel($job);
is(query($node, "SELECT count(*) FROM onlooker, $schema.of_a_superuser"), 0, 'what a superuser has built on it stays');
is(error_of($DISPOSABLE, ways_to_run('sql_select')), q{}, 'and does not stop the next run');
query($node, "DROP SCHEMA $schema CASCADE");

for my $path (qw(buffer_shared sql_select))
{
	for my $call (ways_to_run($path, '1h', 2_000_000_000))
	{
		query($node, 'CREATE DATABASE doomed');
		$node->safe_psql('doomed', 'CREATE EXTENSION test_spinlock_contention');
		$job = start_query($node, '\connect doomed', $DISPOSABLE, $call);
		eventually(\&has_files) or die "$path made nothing\n";
		is(error_of('DROP DATABASE doomed WITH (FORCE)'), q{}, "a database can be dropped during $call");
		finish($job, $PROMPTLY);
		ok(!has_files(), 'and no file stays');

		$job = start_query($node, $DISPOSABLE, $call);
		eventually(\&has_files) or die "$path made nothing\n";
		$node->restart;
		finish($job, $PROMPTLY);
		is(query($node, $SCHEMAS) . (has_files() || q{}), q{}, 'nor after a clean restart');
	}
}
no_crash($node);

($job) = start_with_schema();
query($node, 'CHECKPOINT');
$node->stop('immediate');
finish($job);
$node->start;
is(error_of(ways_to_run('snapshot')), q{}, 'after a crash');
isnt(query($node, $SCHEMAS), q{}, 'a run changes no catalog of a cluster in use');
is(error_of($DISPOSABLE, ways_to_run('snapshot')) . query($node, $SCHEMAS) . (has_files() || q{}), q{}, 'and one in a disposable cluster removes all');

nothing_left($node, 'all this');
done_testing();
