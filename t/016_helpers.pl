# The tests' own way of running commands must not fail by chance.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use SpinTest qw(start_command is_running finish run_command eventually);
use Test::More;

my $job = start_command('sh', '-c', 'echo said; exit 3');
ok(eventually(sub { !is_running($job) }), 'a command is seen to end');
ok(!is_running($job), 'and can be asked about after that');
is(finish($job)->{status} . " $job->{out}", "3 said\n", 'with nothing lost');

# With its pipes closed, only the exit tells of the end, and it can fall between any two of our steps.
my @statuses = map { run_command('sh', '-c', sprintf 'exec >&- 2>&-; sleep %.4f; exit 3', $_ / 10_000)->{status} } 1 .. 100;
is_deeply(\@statuses, [ (3) x 100 ], 'a command may end at any moment after closing its outputs');

done_testing();
