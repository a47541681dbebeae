# No waiter is left to wait until s_lock() PANICs.
use strict;
use warnings;

use SpinTest qw(start_node query start_query finish eventually
  worker_pids await_workers backend_of stop_holder kill_often nothing_left no_crash $NAPPING $ONE_CPU $PROMPTLY);
use Test::More;

my $node = start_node('starvation', q{test_spinlock_contention.starvation_limit = '50ms'});
my $unfair = 'spinlock_workload(hold_ns => 8000000, think_ns => 0, sample_waits => true)';

for my $lock (qw(s_lock ttas lwlock))
{
	is( query(
			$node, qq{SELECT 'starved' = ANY (warnings), elapsed_ms >= 1500, 0 < ALL (per_worker), wait_max_ns >= 50e6
			FROM spinlock_run('$lock', 9, $unfair, '1.5s')}),
		't|t|t|t',
		"$lock: the starved are let through, and the run goes on");
}
is( query(
		$node, q{SET test_spinlock_contention.starvation_limit = '30s';
		SELECT 'starved' = ANY (warnings) FROM spinlock_run(duration => '100ms')}),
	'f',
	'no warning without starvation');
like(
	finish(start_query($node, q{SELECT 1 FROM spinlock_kinds() LIMIT 0},
		q{SET test_spinlock_contention.starvation_limit = '2min'}))->{err},
	qr/outside the valid range/,
	'the limit cannot be set near the PANIC');

for my $lock (qw(s_lock backoff))
{
	my $job = start_query($node, "SELECT spinlock_run('$lock', 3, spinlock_workload($NAPPING, think_ns => 0), '1h')");
	my @pids = await_workers($node, 3);
	query($node, 'SELECT pg_sleep(0.2)');
	my $holder = stop_holder($node, @pids);

	like(finish($job, $PROMPTLY)->{err}, qr/55P03: the run is stuck/, "$lock: a stopped holder is an error");
	is_deeply([ worker_pids($node) ], [$holder], "$lock: the waiters got out");
	kill 'CONT', $holder;
	nothing_left($node, "$lock: the holder goes on");
}

my $job = start_query($node, q{SET test_spinlock_contention.starvation_limit = '30s'},
	"SELECT spinlock_run('s_lock', 2, spinlock_workload($NAPPING, think_ns => 0, spins_per_delay => 1), '1h')");
my @pair = await_workers($node, 2);
query($node, 'SELECT pg_sleep(0.2)');
my $stopped = stop_holder($node, @pair);
kill_often('USR1', grep { $_ != $stopped } @pair);
kill 'CONT', $stopped;
like(finish($job, $PROMPTLY)->{err}, qr/too many signals/, 'a storm of signals, each ending a sleep, is an error');

# With the leader stopped too, a waiter has only itself.
for my $case ([ '50ms', 'time', qr/calling backend stopped responding/ ], [ '30s', 'INT', qr/too many signals/ ])
{
	my ($limit, $hastened_by, $error) = @{$case};

	$job = start_query($node, "SET test_spinlock_contention.starvation_limit = '$limit'",
		"SELECT spinlock_run('s_lock', 2, spinlock_workload($NAPPING, think_ns => 0, spins_per_delay => 1), '1h')");
	@pair = await_workers($node, 2);
	my $caller = backend_of($node, 'spinlock_run');
	query($node, 'SELECT pg_sleep(0.2)');
	$stopped = stop_holder($node, @pair);
	kill 'STOP', $caller;
	kill_often('INT', grep { $_ != $stopped } @pair) if $hastened_by eq 'INT';
	ok(eventually(sub { "@{[ worker_pids($node) ]}" eq $stopped }), "$hastened_by: a waiter gets out with the holder and the caller stopped");
	kill 'CONT', $caller, $stopped;
	like(finish($job, $PROMPTLY)->{err}, $error, "$hastened_by: and the caller learns why");
}

# On one CPU, with waiters that hardly sleep, serving each once takes seconds.
for my $lock (qw(s_lock ticket))
{
	is( query(
			$node, "SELECT acquisitions > 0 FROM spinlock_run('$lock', 23,
			spinlock_workload(hold_ns => 10000000, spins_per_delay => 1000000, pin => '$ONE_CPU'), '1ms')"),
		't',
		"$lock: a slow run is not a stuck one");
}

is( query(
		$node, q{SELECT acquisitions > 0 FROM spinlock_run('ttas:min_sleep_us=50:max_sleep_us=100', 23,
		spinlock_workload(stall => 'sleep', stall_every => 1, stall_us => 10000), '20ms')}),
	't',
	'a wait loop that cannot PANIC may sleep any number of times');

# Workers sleep this long before our code runs in them.
$job = start_query($node, 'ALTER SYSTEM SET post_auth_delay = 4', 'SELECT pg_reload_conf(), pg_sleep(0.2)',
	'SELECT spinlock_run(workers => 2)', 'ALTER SYSTEM RESET ALL', 'SELECT pg_reload_conf(), pg_sleep(0.2)');
like(finish($job, $PROMPTLY)->{err}, qr/stuck.*Only 0 of 2/s, 'so are workers that never get ready');
nothing_left($node, 'these errors');

$job = start_query($node, q{SELECT spinlock_run('s_lock', 1, spinlock_workload('ring'), '1h')});
await_workers($node, 1);
$stopped = backend_of($node, 'spinlock_run');
kill 'STOP', $stopped;
query($node, 'SELECT pg_sleep(2.5)');
kill 'CONT', $stopped;
like(finish($job, $PROMPTLY)->{err}, qr/calling backend stopped responding/, 'a ring whose leader was stopped gives no figure');

$job = start_query($node, "SELECT spinlock_run('s_lock', 3, $unfair, '1h')");
await_workers($node, 3);
my $leader = backend_of($node, 'spinlock_run');
query($node, 'SELECT pg_sleep(0.2)');
kill 'STOP', $leader;
ok(eventually(sub { !(my @pids = worker_pids($node)) }), 'workers do not go on without their watchdog');
kill 'CONT', $leader;
like(finish($job, $PROMPTLY)->{err}, qr/calling backend stopped responding/, 'and it learns why');
nothing_left($node, 'a stopped leader');

no_crash($node);
done_testing();
