# As many workers as a large machine has CPUs.  On a small one they keep every
# other process waiting for a third of a second at a time, so this runs alone.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use SpinTest qw(start_node spinbench read_json nothing_left no_crash);
use Test::More;

my $node = start_node('many_workers', 'max_worker_processes = 200');
my $file = PostgreSQL::Test::Utils::tempdir() . '/many.json';

spinbench($node, qw(compare s_lock lwlock --workers 192 --rounds 2 --duration 4ms --json), $file);
is_deeply([ map { ($_->{workers}, scalar @{ $_->{candidate_samples} }) } @{ read_json($file)->{sections}[0]{rows} } ],
	[ 192, 2 ], 'a comparison of real locks with 192 workers');

nothing_left($node, 'it');
no_crash($node);
done_testing();
