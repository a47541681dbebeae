# spinbench servers, against two real servers.
use strict;
use warnings;

use JSON::PP qw(decode_json);
use PostgreSQL::Test::Utils qw(slurp_file);
use SpinTest qw(start_node query start_command finish run_command eventually write_files $PROMPTLY);
use Test::More;

my @nodes = (start_node('baseline'), start_node('candidate', 'huge_pages = off', 'my.nap = 0.05'));
my @sides = ('--baseline', $nodes[0]->connstr('postgres'), '--candidate', $nodes[1]->connstr('postgres'));
my $folder = PostgreSQL::Test::Utils::tempdir();

sub servers
{
	my (@arguments) = @_;
	unlink "$folder/result.json";
	my $job = run_command(qw(spinbench servers --json), "$folder/result.json", @arguments);
	$job->{rows} = decode_json(slurp_file("$folder/result.json"))->{sections}[0]{rows} if -e "$folder/result.json";
	return $job;
}

my $job = servers(@sides, qw(ttas --rounds 4 --duration 80ms --hold-ns 99 --workers), '1,2');
my $row = $job->{rows}[1];
is_deeply(
	[ @{$row}{qw(workers baseline)}, $row->{workload}{hold_ns}, scalar @{ $row->{candidate_samples} } ],
	[ 2, 'ttas', 99, 4 ],
	'a workload of ours');
is($job->{rows}[0]{workload}{loops_per_us}, $row->{workload}{loops_per_us}, 'one calibration serves all');
like($job->{out}, qr/Differences\n(?:  clock_step_ns\n.*\n.*\n)?  huge_pages\n +baseline: try\n +candidate: off\n\n/,
	'the environments differ in one thing, and perhaps in a measured one');
like(
	servers(@sides[ 0 .. 2 ], "$sides[3] options='-c work_mem=5MB -c search_path=public,secret'", qw(--rounds 2 --duration 40ms --workers 1))->{out},
	qr/Differences.*  settings\n +baseline: the defaults of these\n +candidate: work_mem=5MB\n/s,
	'settings that differ are listed, unless they are free text');
like($job->{out}, qr/same_binary: .*one_instance: /s, 'the binaries are the same, and it says so');
unlike($job->{out}, qr/^.{79}|port=/m, 'the report fits a mail and holds no connection string');

my ($baseline, $candidate) = map { join q{,}, @{ $row->{"${_}_samples"} } } qw(baseline candidate);
is( query(
		$nodes[0], "SELECT abs(low_pct - $row->{low_pct}) < 1e-6, verdict
		FROM spinlock_verdict('{$baseline}', '{$candidate}', comparisons => 2)"),
	"t|$row->{verdict}",
	'the verdict is that of spinlock_verdict');

$row = servers(@sides, @sides, @sides, qw(--rounds 6 --duration 120ms --workers 1))->{rows}[0];
is_deeply([ map { scalar @{ $row->{"baseline_$_"} } } qw(runs samples) ], [ 6, 3 ], 'with several instances, each pair is one sample');

like(servers(@sides, qw(--rounds 2 --duration 200ms --workers 2 --hold-ns 0 --think-ns 100000 --locks 1024))->{out},
	qr/uncontended: /, 'a row whose runs hardly contended says so');

# A made-up binary stands in for a patched one.
my $root = write_files(PostgreSQL::Test::Utils::tempdir(), 'proc/self/exe' => 'patched');
$job = servers(@sides[ 0 .. 2 ], "$sides[3] options='-c test_spinlock_contention.system_root=$root'", qw(--rounds 2 --duration 40ms --workers 1));
like($job->{out}, qr/Differences.*server_hash.*one_layout: /s, 'one build of each leaves out the layout');
unlike($job->{out}, qr/same_binary/, 'and they are not called the same');

# The planted slowdown: only the candidate naps.
write_files($folder, 'a script.sql' => "SELECT pg_sleep(coalesce(current_setting('my.nap', true)::float8, :nap));\n");
my @pgbench = ('--', '-f', "$folder/a script.sql", qw(-D nap=0 -M prepared));
$job = servers(@sides[ 0 .. 2 ], "$sides[3] application_name=mine", qw(--clients 2 --rounds 3 --duration 6s --fail-if-slower), @pgbench);
is($job->{status}, 1, 'pgbench finds a planted slowdown') or diag $job->{out}, $job->{err};
like($job->{out}, qr/Timeout:PgSleep +0[.]0% +\d\d+[.]/, 'and the wait event behind it');

my $clients = q{SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'spinbench_%'};
$job = start_command(qw(spinbench servers), @sides, qw(--clients 2 --duration 1h), @pgbench);
eventually(sub { query($nodes[0], $clients) + query($nodes[1], $clients) == 4 }) or die "no pgbench\n";
$job->{harness}->signal('INT');
is(finish($job, $PROMPTLY)->{status}, 130, 'Ctrl-C');
ok(eventually(sub { query($nodes[0], $clients) + query($nodes[1], $clients) == 0 }), 'ends pgbench too');

for my $refusal (
	[ [ @sides[ 0, 1 ] ], qr/needs --baseline and --candidate/ ],
	[ [ @sides, qw(--clients 2) ], qr/--clients goes with pgbench/ ],
	[ [ @sides, qw(-- -S -c 4) ], qr/-c cannot be passed/ ],
	[ [ @sides, qw(-- -ST2) ], qr/-ST2 cannot be passed/ ],
	[ [ @sides, qw(-- -S -R 100) ], qr/-R cannot be passed.*unthrottled/ ],
	[ [ @sides, qw(-- -S --rate=100) ], qr/--rate=100 cannot be passed/ ],
	[ [ @sides, qw(--rounds 1000 --duration 1s) ], qr/--duration must be from 2s to 24h for 1000 --rounds/ ],
	[ [ @sides, qw(--hold-ns 1 -- -S) ], qr/no effect on pgbench/ ],
	[ [ @sides, qw(--duration 0.1s -- -S) ], qr/--duration must be from 0[.]2s/ ],
	[ [ @sides, qw(-- -S) ], qr/pgbench -i.*pgbench failed/s ])
{
	$job = servers(@{ $refusal->[0] });
	like("$job->{status} $job->{err}", qr/^255 .*$refusal->[1]/s, "refused: $refusal->[1]");
}

done_testing();
