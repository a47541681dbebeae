# spinlock_take, and the pgbench scripts with the real pgbench.
use strict;
use warnings;

use SpinTest qw(start_node query start_query finish run_command eventually
  backend_of stop_holder kill_often nothing_left no_crash $NAPPING $PROMPTLY);
use Test::More;

my $node = start_node(
	'clients',
	'max_connections = 40',
	q{shared_preload_libraries = 'pg_stat_statements'},
	'pg_stat_statements.track_planning = on');

sub pgbench
{
	my (@arguments) = @_;
	my $job = run_command('pgbench', @arguments, $node->connstr('postgres'));
	return "$job->{out}$job->{err}";
}

like(
	pgbench(qw(-n -f pgbench/pipelined.sql -D queue_size=16384 -D messages=1000 -D workers=2 -c 2 -t 5)),
	qr{processed: 10/10}, 'pipelined.sql');

for my $lock (split /\n/, query($node, 'SELECT lock_kind FROM spinlock_kinds() WHERE for_clients AND available'))
{
	pgbench(qw(-n -M prepared -f pgbench/take.sql -D iterations=200 -D hold_ns=500 -D think_ns=100 -c 12 -j 2 -t 10 -D), "lock=$lock");
	is(query($node, "SELECT spinlock_taken('$lock', reset => true)"), 12 * 10 * 200, "take.sql loses no update with $lock");
}

pgbench(qw(-i -q));
pgbench(qw(-n -f pgbench/track_planning.sql -c 4 -t 25));
is( query(
		$node, q{CREATE EXTENSION pg_stat_statements;
		SELECT plans, calls FROM pg_stat_statements WHERE query LIKE 'SELECT abalance%'}),
	'100|100',
	'track_planning.sql meets in one entry');

my $greedy = 'spinlock_workload(hold_ns => 1000000, think_ns => 0, spins_per_delay => 1)';

sub start_hog
{
	my ($lock, $workload) = @_;
	query($node, "SELECT spinlock_taken('$lock', reset => true)");
	my $job = start_query($node, "SELECT spinlock_take('$lock', 2000000000, $workload) AS hog");

	eventually(sub { query($node, "SELECT spinlock_taken('$lock') > 0") eq 't' }) or die "no hog\n";
	return ($job, backend_of($node, 'AS hog'));
}

my $short_limit = q{SET test_spinlock_contention.starvation_limit = '20ms'};

for my $lock (qw(s_lock tas lwlock))
{
	my ($hog, $hog_pid) = start_hog($lock, $greedy);

	like(finish(start_query($node, $short_limit, "SELECT spinlock_take('$lock', 5, $greedy)"), $PROMPTLY)->{out},
		qr/^\d+$/, "$lock: a hog stands back for a starved client");
	for my $verb (qw(cancel terminate))
	{
		my $waiter = start_query($node, q{SET test_spinlock_contention.starvation_limit = '30s'},
			"SELECT spinlock_take('$lock', 2000000000, $greedy) AS waiter");

		query($node, "SELECT pg_${verb}_backend(" . backend_of($node, 'AS waiter') . ')');
		like(finish($waiter, $PROMPTLY)->{err}, qr/57(?:014|P01)/, "$lock: $verb a waiter");
	}
	query($node, "SELECT pg_terminate_backend($hog_pid)");
	like(finish($hog, $PROMPTLY)->{err}, qr/57P01/, "$lock: terminate the holder");
	is(query($node, "SELECT spinlock_take('$lock', 10)"), 0, "$lock: it is free afterwards");
}

# A hog that still stands back would pass for a stalled one.
sub stop_in_lock
{
	my ($pid) = @_;
	my $count = query($node, 'SELECT spinlock_taken()');

	eventually(sub { query($node, 'SELECT spinlock_taken()') > $count + 10 }) or die "the hog is idle\n";
	return stop_holder($node, $pid);
}

# Outside the lock half of the time, so that these tests cannot pass by luck.
my ($hog, $hog_pid) = start_hog('s_lock', "spinlock_workload($NAPPING, think_ns => 1000000)");

# Every signal ends a sleep, and s_lock() PANICs after a thousand.
stop_in_lock($hog_pid);
my $waiter = start_query($node, q{SET test_spinlock_contention.starvation_limit = '30s'},
	"SELECT spinlock_take('s_lock', 1, $greedy) AS waiter");
kill_often('HUP', backend_of($node, 'AS waiter'), 1300);
kill 'CONT', $hog_pid;
is(finish($waiter, $PROMPTLY)->{status}, 0, 'a waiter outlasts a storm of signals');

# A waiter that is itself stopped has not waited all that time.
stop_in_lock($hog_pid);
$waiter = start_query($node, $short_limit, 'SELECT spinlock_take() AS waiter');
my $waiter_pid = backend_of($node, 'AS waiter');
query($node, 'SELECT pg_sleep(0.3)');
kill 'STOP', $waiter_pid;
kill 'CONT', $hog_pid;
my $count = query($node, 'SELECT spinlock_taken()');
cmp_ok(query($node, 'SELECT spinlock_taken() FROM pg_sleep(5.5)'), '>', $count + 100, 'a stopped waiter holds nobody up');
kill 'CONT', $waiter_pid;
is(finish($waiter, $PROMPTLY)->{status}, 0, 'and does not call the lock stuck');

stop_in_lock($hog_pid);
$waiter = finish(start_query($node, $short_limit, 'SELECT spinlock_take()'), 2 * $PROMPTLY);
like($waiter->{err}, qr/55P03: .*stuck.*reset => true/s, 'a stopped holder is an error for its waiters');
query($node, 'SELECT spinlock_taken(reset => true), spinlock_take(iterations => 100)');
kill 'CONT', $hog_pid;
like(finish($hog, $PROMPTLY)->{err}, qr/55P03/, 'and for itself, even after a reset that came too early');
like(finish(start_query($node, 'SELECT spinlock_taken()'))->{err}, qr/count is void/, 'the count is withheld');
is(query($node, 'SELECT spinlock_taken(reset => true), spinlock_take(iterations => 3), spinlock_taken()'),
	'|0|3', 'a reset mends it');

nothing_left($node, 'clients');
no_crash($node);
done_testing();
