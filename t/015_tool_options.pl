# tools/patch checks spinbench's options before spinbench is built.  The two must agree.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use SpinTest qw(run_command write_files);
use Test::More;

my $folder = write_files(PostgreSQL::Test::Utils::tempdir(), 'refused.py' => <<'SCRIPT');
from spintools.console import Failure
from spintools.patch_request import read_request

def main(words):
    for word in words:
        try:
            read_request(["--pgbench", word], None)
        except Failure:
            print(word)
    return 0
SCRIPT

my $help = run_command(qw(spinbench --help))->{out};
my @switches = grep { !/version|help|profile/ } $help =~ /^ +(?:-\w, )?(--[\w-]+)[ \[]/mg;
my @valued = grep { !/baseline|candidate|dbname|json|csv|plot|pin/ } $help =~ /^ +(?:-\w, )?(--[\w-]+)=/mg;
my @values = (qw(0 0.5 1 2 65 101 1025 10001 1000001 2000000000 -1 3s 2days ring yield two), '1,2', '1,000');
my @words = (@switches, map { my $option = $_; map { "$option=$_" } @values } @valued);    ## no critic (ProhibitComplexMappings)

# With good options, spinbench gets as far as the plan that it lacks.
my @by_spinbench = grep { run_command('spinbench', 'patch', $_)->{err} !~ /nothing to measure/ } @words;
cmp_ok(scalar @valued, '>', 25, 'the help has the options');
is_deeply([ split /\n/, run_command('tools/launch', "$folder/refused.py", @words)->{out} ], \@by_spinbench, 'both refuse the same values');

done_testing();
