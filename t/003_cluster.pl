# Runs are good neighbours, and say what to do about missing worker slots.
use strict;
use warnings;

use SpinTest qw(start_node query start_query finish await_workers backend_of
  eventually nothing_left no_crash $PROMPTLY $WORKERS);
use Test::More;

# The logical replication launcher takes one of the slots.
my $node = start_node('cluster', 'max_worker_processes = 8', 'min_dynamic_shared_memory = 4MB');

my $spins = q{SELECT value FROM spinlock_environment() WHERE name = 'spins_per_delay'};
my ($before, $after) = split /\n/, query(
	$node, "DO \$\$ BEGIN PERFORM pg_sleep(0.2); END \$\$; $spins; DO \$\$ BEGIN
		PERFORM spinlock_run('s_lock', 7, spinlock_workload(spins_per_delay => 5000), '50ms');
		PERFORM spinlock_run('s_lock', 7 + 0 * i, duration => '1ms') FROM generate_series(1, 50) i;
	END \$\$; $spins");
is($after, $before, q{workers leave the cluster's spins_per_delay as it was});

$before = query($node, "SELECT spinlock_take(workload => spinlock_workload(spins_per_delay => 500000)); $spins");
cmp_ok(query($node, "SELECT pg_sleep(0.1); $spins") =~ s/\s//gr, '<=', 1000, 'so does a client that exits');

query($node, 'CREATE DATABASE doomed');
my $job = start_query($node,
	q{SET test_spinlock_contention.starvation_limit = '30s'},
	q{SELECT spinlock_run('s_lock', 3, spinlock_workload(hold_ns => 8000000, think_ns => 0), '1h')});
await_workers($node, 3);
is(finish(start_query($node, 'SELECT pg_sleep(0.2)', 'DROP DATABASE doomed'), $PROMPTLY)->{status},
	0, 'DROP DATABASE goes through during a run');
is(query($node, q{SELECT workers FROM spinlock_run('ttas', 4, duration => '20ms')}),
	4, 'a second connection can run meanwhile');
query($node, 'SELECT pg_cancel_backend(' . backend_of($node, 'spinlock_run') . ')');
like(finish($job)->{err}, qr/57014/, 'the first ran on until cancelled');

# These also reuse uncleared memory from min_dynamic_shared_memory.
is( query(
		$node, q{SELECT count(*) FROM generate_series(1, 200) i,
		spinlock_run((ARRAY['lwlock', 'mcs'])[1 + i % 2], 7, duration => '1ms')}),
	200,
	'200 runs back to back at the slot limit');

# A session knows only its own tranche by name, and shows any other as "extension".
$job = start_query($node, q{SELECT spinlock_run('lwlock', 3, spinlock_workload(stall => 'sleep', stall_every => 1), '1h')});
await_workers($node, 3);
my $event;
eventually(sub { ($event) = query($node, "SELECT spinlock_take('lwlock', 0); SELECT wait_event $WORKERS AND wait_event_type = 'LWLock'") =~ /\n(.+)/ });
is($event, 'test_spinlock_contention', 'later runs and other sessions share one tranche');
query($node, 'SELECT pg_cancel_backend(' . backend_of($node, 'spinlock_run') . ')');
finish($job);

for my $call ('spinlock_run(workers => 10)', q{spinlock_compare('tas', 'ttas', '{1,10}', duration => '1h')})
{
	like(
		finish(start_query($node, "SELECT $call"), $PROMPTLY)->{err},
		qr/53400: could start only 7 of 10 .*max_worker_processes = 11 /s,
		"too few slots for $call");
}
like(
	finish(start_query($node, q{SELECT spinlock_run('tax')}))->{err},
	qr/HINT:  Valid names are: s_lock, twin, tas, ttas, .*broken/,
	'an unknown lock gets the list');
nothing_left($node, 'these errors');

my $sweep = q{SELECT workers, 'few_slots' = ANY (warnings) FROM spinlock_sweep('{none}', duration => '2ms')};
$node->append_conf('postgresql.conf', 'max_worker_processes = 2');
$node->stop;
$node->start;
$job = finish(start_query($node, $sweep));
is($job->{out}, "1|t\n", 'few slots cut the default counts, with a warning');
like($job->{err}, qr/NOTICE.*max_worker_processes/, 'and a notice');
is(query($node, $sweep =~ s/duration/'{1}', duration/r), '1|f', 'but not the counts that were asked for');

like(
	finish(start_query($node, q{SELECT 1 FROM spinlock_run(workers => 1, duration => '5.5s')}))->{err},
	qr/NOTICE.*\d+% measured, about \d+ s left/,
	'a long call reports its progress');

no_crash($node);
done_testing();
