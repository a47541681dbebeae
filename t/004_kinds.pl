# Every kind, named or not, meets its deadline on one CPU and can be cancelled.
use strict;
use warnings;

use SpinTest qw(start_node query start_query finish nothing_left no_crash $ONE_CPU $PROMPTLY);
use Test::More;

my $node = start_node('kinds');
my @kinds = split /\n/, query($node, q{SELECT lock_kind FROM spinlock_kinds() WHERE available AND lock_kind <> 'broken'});

cmp_ok(scalar @kinds, '>=', 17, 'there are kinds to test');
is(scalar(grep { $_ eq 'custom' } @kinds), $ENV{CUSTOM_LOCK} ? 1 : 0, 'custom is there if it was built');

for my $kind (@kinds)
{
	my $job = start_query(
		$node,
		qq{SELECT acquisitions > 0 FROM spinlock_run('$kind', 7, spinlock_workload(pin => '$ONE_CPU'), '30ms')},
		q{SET statement_timeout = '60ms'},
		qq{SELECT spinlock_run('$kind', 5, spinlock_workload(hold_ns => 1000000, think_ns => 0, pin => '$ONE_CPU'), '1h')},
		map { qq{SELECT spinlock_run('$kind', 3, spinlock_workload('$_', hold_ns => 10000), '1h')} } qw(tight pipelined ring));

	finish($job, $PROMPTLY);
	is($job->{out}, "t\n", "$kind ends with 7 workers on one CPU");
	is(scalar(() = $job->{err} =~ /ERROR:  57014/g), 4, "$kind can be cancelled in every pattern");
}

# A full ring would take minutes to work off under the lock.
is( finish(
		start_query(
			$node, q{SELECT acquisitions > 0 FROM spinlock_run('s_lock', 9,
			spinlock_workload('pipelined', hold_ns => 10000000, queue_size => 1000000), '50ms')}),
		$PROMPTLY)->{out},
	"t\n",
	'a ring meets its deadline however much is in it');

my $batches = finish(
	start_query(
		$node, q{SELECT bool_and(acquisitions > 0) FROM unnest('{2,7,250,65536}'::int4[]) n, unnest('{5,999,1000000}'::int4[]) size,
		spinlock_run('s_lock', 3, spinlock_workload('pipelined', batch => n, message => repeat('x', size)), '5ms')}),
	$PROMPTLY);
if (query($node, 'SHOW server_version_num') >= 150_000)
{
	is($batches->{out}, "t\n", 'no batch leaves its tail in a queue, or is sent out after the deadline');
}
else
{
	like($batches->{err}, qr/0A000: batch needs PostgreSQL 15/, 'PostgreSQL 14 says that it cannot batch');
}

is( query(
		$node, q{SELECT count(*) > 0, bool_and(latency_ns > 0 AND first_cpu < second_cpu) FROM spinlock_line_latency(2)}),
	query($node, 'SELECT count(*) > 1 FROM spinlock_topology() WHERE usable') eq 't' ? 't|t' : 'f|',
	'a cache line is passed wherever there are two CPUs') if $^O eq 'linux';

# The rows spill to a file, so only copies that are kept can raise the peak.
my $peak = q{SELECT substring(pg_read_file('/proc/self/status', 0, 9999) FROM 'VmHWM:\s*(\d+)')};
my $sweep = q{SELECT count(*) FROM spinlock_sweep(array_fill('none'::text, '{%d}'), '{1}',
	spinlock_workload(message => repeat('m', 2000000)), '2ms')};
my (undef, $few, undef, $many) = split /\n/, query($node, join q{;}, map { (sprintf($sweep, $_), $peak) } 4, 34);
cmp_ok($many - $few, '<', 20_000, 'thirty more rows keep no more copies of a large message');

nothing_left($node, 'all kinds');
no_crash($node);
done_testing();
