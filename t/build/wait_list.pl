# An LWLock's wait list has a spinlock of its own, which adapts and can PANIC.  Run it as:
#   CUSTOM_LOCK=t/build/wait_list_probe.h tools/test t/build/wait_list.pl
use strict;
use warnings;

use SpinTest qw(start_node query start_query finish await_workers stop_holder kill_often nothing_left no_crash $NAPPING $PROMPTLY);
use Test::More;

my $node = start_node('wait_list', q{test_spinlock_contention.starvation_limit = '30s'});

is(query($node, q{SELECT acquisitions > 1 FROM spinlock_run('custom', 2, spinlock_workload(spins_per_delay => 50), '50ms')}),
	't', 'a fixed spins_per_delay stays fixed in both verbs');

my $job = start_query($node, "SELECT spinlock_run('custom', 2, spinlock_workload($NAPPING, think_ns => 0, spins_per_delay => 1), '1h')");
my @pair = await_workers($node, 2);
query($node, 'SELECT pg_sleep(0.2)');
my $holder = stop_holder($node, @pair);
kill_often('USR1', grep { $_ != $holder } @pair);
kill 'CONT', $holder;
like(finish($job, $PROMPTLY)->{err}, qr/too many signals/, 'a waiter outlasts a stopped holder of the list, in a storm of signals');
nothing_left($node, 'that');

no_crash($node);
done_testing();
