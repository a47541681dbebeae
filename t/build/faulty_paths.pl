# A path that leaves the server out of balance is an error, never a figure.  Run it as:
#   CUSTOM_PATH=t/build/probe_paths.c tools/test t/build/faulty_paths.pl
use strict;
use warnings;

use SpinTest qw(start_node query start_query finish eventually nothing_left $PROMPTLY);
use Test::More;

my $node = start_node('faulty_paths');
my %errors = (
	probe_pin => 'locks or pins are out of balance',
	probe_lock => 'left an LWLock held, or interrupts held off',
	probe_hold_off => 'left an LWLock held, or interrupts held off',
	probe_result => 'the server miscounted');

for my $path (sort keys %errors)
{
	like(finish(start_query($node, "SELECT spinlock_compare('snapshot', '$path', '{2}')"), $PROMPTLY)->{err},
		qr/XX001: .*\Q$errors{$path}\E/, $path);
	nothing_left($node, $path);
	ok(eventually(sub { !-e $node->data_dir . '/base/9999' }), "$path: nor a file");
}
is(query($node, q{SELECT acquisitions > 0, 'unproven' = ANY (warnings) FROM spinlock_run('probe_counts', 2, duration => '10ms')}),
	't|t', 'a failed proof is only a warning');
is(query($node, q{SELECT acquisitions > 0 FROM spinlock_run('probe_commits', 2, duration => '10ms')}), 't', q{a path's relation outlasts a commit});

done_testing();
