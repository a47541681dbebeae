# What workers learn before all are at work is forgotten.  Run it as:
#   CUSTOM_LOCK=t/build/start_up_probe.h tools/test t/build/start_up.pl
use strict;
use warnings;

use SpinTest qw(start_node query);
use Test::More;

my $node = start_node('start_up');

like(query($node, q{SELECT description FROM spinlock_kinds() WHERE lock_kind = 'custom'}),
	qr/learnt during start-up/, 'the probe is built in');
is(query($node, q{SELECT acquisitions > 0 FROM spinlock_run('custom', 16, duration => '20ms')}),
	't', 'spins_per_delay from the start-up does not reach a run');
is(query($node, q{SELECT count(*) FROM spinlock_compare('custom', 'custom', '{2,8}', duration => '100ms')}),
	2, 'nor any slice of a comparison');

done_testing();
