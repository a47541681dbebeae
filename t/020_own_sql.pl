# SQL that is given as sql:TEXT does what it does in a client's session, and spinbench leaves files to the tools.
# Most probes here divide by zero if they are misread.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use SpinTest qw(start_node query start_command start_query finish run_command eventually
  spinbench write_files await_workers worker_processes no_crash);
use Test::More;

my $node = start_node('own_sql', 'max_connections = 40', 'test_spinlock_contention.disposable_cluster = on');
my $folder = PostgreSQL::Test::Utils::tempdir();
my $parallel = query($node, q{SELECT name FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query')});

sub holds
{
	my ($condition) = @_;
	return "SELECT 1 / ($condition)::int";
}

sub has_setting
{
	my ($name, $value) = @_;
	return holds("current_setting('$name') = '$value'");
}

my %scripts = (
	'an isolation level' => 'SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE; '
	  . has_setting('transaction_isolation', 'serializable'),
	'RESET' => q{SET work_mem = '9MB'; RESET work_mem; } . has_setting('work_mem', '4MB'),
	'a setting made by a function' => q{SELECT set_config('my.own', 'it''s', false); } . has_setting('my.own', q{it''s}),
	'a list' => q{SET search_path = "A, b", public; } . has_setting('search_path', '"A, b", public'),
	'SET ROLE' => 'SET ROLE pg_monitor; ' . holds(q{current_user = 'pg_monitor'}),
	'LOAD' => q{LOAD 'plpgsql'; } . holds(q{SELECT count(*) > 0 FROM pg_settings WHERE name ~ '^plpgsql'}),
	'VACUUM' => 'CREATE TABLE t AS SELECT 1 AS n; VACUUM t; VACUUM t',
	'a procedure that commits' => q{CREATE PROCEDURE p() LANGUAGE plpgsql AS 'BEGIN COMMIT; END'; CALL p()},
	'a parallel plan' => q{CREATE FUNCTION helper() RETURNS bool PARALLEL SAFE LANGUAGE plpgsql AS $$ BEGIN
		RETURN (SELECT leader_pid IS NOT NULL FROM pg_stat_activity WHERE pid = pg_backend_pid()); END $$; }
	  . "SET $parallel = on; " . holds('helper()'));
for my $what (sort keys %scripts)
{
	is(finish(start_query($node, "SELECT spinlock_run(\$q\$sql:$scripts{$what}\$q\$, 3, duration => '20ms')"))->{err},
		q{}, "a script with $what");
}

my @sides = map { ($_, $node->connstr('postgres')) } qw(--baseline --candidate);
my $job;

query($node, 'CREATE DATABASE live; CREATE SEQUENCE runs');
write_files($folder, 'dump.sql' => "DROP DATABASE live;\nSELECT 1;", 'script.sql' => q{SELECT nextval('runs')});
for my $case (
	[ qr{tools/ab PG_CONFIG_A PG_CONFIG_B}, 'servers', @sides, '--set-up', "$folder/dump.sql", qw(-- -S) ],
	[ qr{tools/ab PG_CONFIG_A PG_CONFIG_B}, 'servers', @sides, "$folder/dump.sql" ],
	map { [ qr{tools/bench}, '-d', $node->connstr('postgres'), @{$_}, "$folder/dump.sql" ] } ['run'], ['sweep'], ['paths'], [qw(compare s_lock)])
{
	my ($tool, @command) = @{$case};

	$job = run_command(qw(spinbench --dry-run), @command);
	like("$job->{status} $job->{err}", qr/^255 .*only in a throw-away cluster.*$tool/s, 'a file for psql is refused, with the command to use');
}
is(query($node, q{SELECT count(*) FROM pg_database WHERE datname = 'live'}), 1, 'and has not run');
is(spinbench($node, qw(run --dry-run), q{sql:SELECT nextval('public.runs')})->{status}, 0, 'a dry run of sql:TEXT');
is(run_command(qw(spinbench servers --dry-run --clients 1), @sides, qw(-- -f), "$folder/script.sql")->{status}, 0, 'and of a script for pgbench');
is(query($node, 'SELECT is_called FROM runs'), 'f', 'runs neither');

my $probe = has_setting('work_mem', '9MB');
is(finish(start_query($node, q{SET work_mem = '9MB'}, "SELECT spinlock_run(\$q\$sql:$probe\$q\$, 2, duration => '5ms')"))->{err},
	q{}, q{the caller's settings reach the workers});
is( finish(start_query($node, "SELECT spinlock_compare(\$q\$sql:SET work_mem = '9MB'; $probe\$q\$, \$q\$sql:"
			  . has_setting('work_mem', '4MB') . q{$q$, '{2}', duration => '20ms')}))->{status},
	0, 'each side of a comparison has its own');

$job = start_query($node, q{SELECT spinlock_run('sql_select', 1, duration => '1h')});
await_workers($node, 1);
ok(eventually(sub { query($node, q{SELECT count(*) FROM pg_class WHERE relname = 'accounts'}) }), 'while a path has its tables');
unlike(run_command('pg_dump', $node->connstr('postgres'))->{out}, qr/scratch|accounts|\A\z/, 'pg_dump passes over them');
query($node, q{SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE application_name = 'background'});
finish($job);

$job = start_command(qw(spinbench run --workers 2 --duration 1h --idle 5 -d), $node->connstr('postgres'));
await_workers($node, 2);
is(scalar(my @found = worker_processes($node)), 2, 'the check for workers that are left can see them');
is(query($node, q{SELECT count(*) FROM pg_stat_activity WHERE state = 'idle' AND query = ''}), 5, '--idle keeps so many connections open');
$job->{harness}->signal('INT');
finish($job);
like(spinbench($node, qw(run --workers 1 --duration 10ms --idle 5))->{out}, qr/Settings: 5 idle connections; autovacuum=off, fsync=off/,
	'and the report says so, with the settings that are not the defaults');
like(spinbench($node, qw(run --idle 40))->{err}, qr/max_connections of at least 41/, 'too many are refused at once');

my @quickly = qw(--clients 1 --rounds 2 --duration 0.2s);
write_files(
	$folder,
	'scale.sql' => holds(':scale = 3') . ' FROM pgbench_branches',
	'naps.sql' => "SELECT 1;\n\\sleep 600 s");
query($node, 'CREATE TABLE pgbench_branches AS SELECT generate_series(1, 3) AS bid');
$job = run_command(qw(spinbench servers), @sides, @quickly, '--', '-f', "$folder/scale.sql");
is($job->{status}, 0, q{in a script for pgbench, :scale is that of the server's tables}) or diag $job->{err};
like(run_command(qw(spinbench servers), @sides, @quickly, '--', '-f', "$folder/naps.sql")->{err},
	qr/script sleeps for more than 5 s/, 'one that sleeps for long is named as the cause');

no_crash($node);
done_testing();
