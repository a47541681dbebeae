# spinbench servers, against two real servers.
use strict;
use warnings;

use JSON::PP qw(encode_json);
use List::Util qw(max);
use PostgreSQL::Test::Utils qw(slurp_file);
use SpinTest qw(start_node query start_command is_running finish run_command eventually write_files read_json process_states $PROMPTLY);
use Test::More;

my @nodes = (start_node('baseline', 'max_connections = 40'), start_node('candidate', 'max_connections = 40', 'huge_pages = off', 'my.nap = 0.01'));
my @sides = ('--baseline', $nodes[0]->connstr('postgres'), '--candidate', $nodes[1]->connstr('postgres'));
my $folder = PostgreSQL::Test::Utils::tempdir();

sub servers
{
	my (@arguments) = @_;
	unlink "$folder/result.json";
	my $job = run_command(qw(spinbench servers --json), "$folder/result.json", @arguments);
	$job->{rows} = read_json("$folder/result.json")->{sections}[0]{rows} if -e "$folder/result.json";
	return $job;
}

my $job = servers(@sides, qw(ttas --rounds 4 --duration 80ms --hold-ns 99 --workers), '1,2');
my $row = $job->{rows}[1];
is_deeply(
	[ @{$row}{qw(workers baseline)}, $row->{workload}{hold_ns}, scalar @{ $row->{candidate_samples} } ],
	[ 2, 'ttas', 99, 4 ],
	'a workload of ours');
is($job->{rows}[0]{workload}{loops_per_us}, $row->{workload}{loops_per_us}, 'one calibration serves all');
like($job->{out}, qr/Differences\n  settings\n.*\n.*huge_pages=off\n  huge_pages\n +baseline: try\n +candidate: off\n\n/,
	'the environments differ in one thing');
like(
	servers(@sides[ 0 .. 2 ], "$sides[3] options='-c work_mem=5MB -c temp_tablespaces=secret'", qw(--rounds 2 --duration 40ms --workers 1))->{out},
	qr/Differences.*  settings\n +baseline: the defaults of these\n +candidate: huge_pages=off, temp_tablespaces=[.]{3}, work_mem=5MB\n/s,
	'settings that differ are listed, but not their free text');
like($job->{out}, qr/same_binary in .*one_instance in /s, 'the binaries are the same, and it says so');
unlike($job->{out}, qr/^.{79}|port=/m, 'the report fits a mail and holds no connection string');

my ($baseline, $candidate) = map { join q{,}, @{ $row->{"${_}_samples"} } } qw(baseline candidate);
is( query(
		$nodes[0], "SELECT abs(low_pct - $row->{low_pct}) < 1e-6 AND abs(high_pct - $row->{high_pct}) < 1e-6,
		CASE WHEN verdict = 'same' OR least(abs(low_pct), abs(high_pct)) < 3 THEN 'undecided' ELSE verdict END
		FROM spinlock_verdict('{$baseline}', '{$candidate}', comparisons => 2)"),
	"t|$row->{verdict}",
	'the verdict is that of spinlock_verdict, unless one instance alone could cause it');

$row = servers(@sides, @sides, @sides, qw(--rounds 6 --duration 120ms --workers 1))->{rows}[0];
is_deeply([ map { scalar @{ $row->{"baseline_$_"} } } qw(runs samples) ], [ 6, 3 ], 'with several instances, each pair is one sample');

sub run_plan
{
	my ($plan, @options) = @_;
	write_files($folder, plan => encode_json({ tool => 'tools/patch', complete => \1, %{$plan} }));
	return run_command(qw(spinbench patch --workers 1 --json), "$folder/planned.json", "--plan=$folder/plan", @options);
}

sub planned_row
{
	my ($is_control) = @_;
	my @instances = map { { runs => 's_lock', servers => [ map { "$sides[ 1 + 2 * ($_ % 2) ] application_name=$_" } @{$_} ] } } [ 0 .. 3 ], [ 5 .. 8 ];
	my $counts = { workers => 1, baseline_atomics => 5, candidate_atomics => 6 };

	return { sections => [ { type => 'servers', name => 'row', control => \$is_control, rows => [$counts] } ], sides => [ @instances[ 0, 1 - $is_control ] ] };
}

my $finished = { %{ read_json('t/fixtures/1.3/other_cpu.json')->{sections}[0] } };
$job = run_plan({ rows => [ planned_row(0), planned_row(1) ], sections => [$finished] }, qw(--rounds 4 --duration 20ms));
my @sections = @{ read_json("$folder/planned.json")->{sections} };
is_deeply([ map { scalar @{ $_->{rows}[0]{baseline_samples} } } @sections[ 0, 1 ] ], [ 4, 2 ], q{a control's pairs share no instance})
  or diag $job->{err};
is_deeply([ $sections[0]{rows}[0]{candidate_atomics}, $sections[2]{cpu} ], [ 6, $finished->{cpu} ], q{a plan's counts and finished sections are kept});
like(run_plan({ rows => [ planned_row(0) ], spent_seconds => 600 }, qw(--time-budget 9s))->{err},
	qr/will be exceeded.*take about 3 s/s, 'a third of the budget is measured, however long the set-up took');

$job = servers(@sides, qw(--rounds 2 --duration 200ms --workers 2 --sample-waits --stall sleep --full --csv), "$folder/rows.csv");
like($job->{out}, qr{not compared .*sleeps/s.*worst wait\n +2 +baseline .*s\n +2 +candidate}s, 'each side has its costs and its waits') or diag $job->{err};
like(run_command(qw(spinbench report --full), ("$folder/result.json") x 2)->{out}, qr/worst wait/, 'also beside another result');
like(slurp_file("$folder/rows.csv"), qr/,candidate_server_hash,s_lock_h_hash,candidate_s_lock_h_hash,.*(?:,"[0-9a-f]{16}"){5}[,\r]/s, q{the CSV has both sides' hashes});

# Each server idles while the other is set up, and for a second between rounds.
is(servers((map { /^--/ ? $_ : "$_ options='-c idle_session_timeout=100'" } @sides), qw(--rounds 2 --duration 40ms --workers 1 --spread 1s))->{status},
	0, 'a session that is closed for being idle is opened again');

like(servers(@sides, qw(--rounds 2 --duration 200ms --workers 2 --hold-ns 0 --think-ns 100000 --locks 1024))->{out},
	qr/uncontended in /, 'a row whose runs hardly contended says so');

# A made-up binary stands in for a patched one.
my $root = write_files(PostgreSQL::Test::Utils::tempdir(), 'proc/self/exe' => 'patched');
$job = servers(@sides[ 0 .. 2 ], "$sides[3] options='-c test_spinlock_contention.system_root=$root'", qw(--rounds 2 --duration 40ms --workers 1));
like($job->{out}, qr/one_layout in .*Differences.*server_hash/s, 'one build of each leaves out the layout');
unlike($job->{out}, qr/same_binary/, 'and they are not called the same');
my $other_build = "$sides[3] options='-c test_spinlock_contention.system_root=$root'";

# At this confidence an interval is little more than its point.  With this margin it is then always "same", unless a rule steps in.
my @narrow = qw(--rounds 2 --duration 40ms --workers 1 --confidence 0.5);
for my $case ([ 'one instance', @sides ], [ 'one layout', (@sides[ 0 .. 2 ], $other_build) x 2 ])
{
	my ($what, @servers) = @{$case};
	my $farthest;

	eventually(sub { $row = servers(@servers, @narrow, qw(--margin 3))->{rows}[0]; ($farthest = max(-$row->{low_pct}, $row->{high_pct})) < 3 }, 60);
	is_deeply([ $farthest < 3, $row->{verdict} ], [ 1, 'undecided' ], "with $what, an interval within 3% gives no verdict");
	is(servers(@servers, @narrow, qw(--margin 100))->{rows}[0]{verdict}, 'same', 'but a margin that has room for that much does');
}
like(servers(@sides, '--baseline', $other_build, '--candidate', $other_build, qw(--rounds 2 --duration 40ms --workers 1))->{out},
	qr/same_binary/, 'the same two builds on both sides are');

# The planted slowdown: only the candidate naps.
write_files($folder, 'a script.sql' => "SELECT pg_sleep(coalesce(current_setting('my.nap', true)::float8, :nap));\n");
my @pgbench = ('--', '-f', "$folder/a script.sql", qw(-D nap=0 -M prepared));
$job = servers(@sides[ 0 .. 2 ], "$sides[3] application_name=mine", qw(--clients 2 --rounds 4 --duration 1.6s --confidence 0.9 --fail-if-slower --full), @pgbench);
is($job->{status}, 1, 'pgbench finds a planted slowdown') or diag $job->{out}, $job->{err};
like($job->{out} =~ s/\s+/ /gr, qr/events of the candidate at 2 clients: Timeout:PgSleep \d\d+[.]/, 'and the wait event behind it');

cmp_ok($job->{rows}[0]{candidate_latency_p50_ns}, '>', 9e6, 'and its latency');
isnt($job->{rows}[0]{baseline_latency_p50_ns}, 0, q{but none that pgbench's clock has missed});
like($job->{out}, qr/command: pgbench.*script: SELECT pg_sleep/s, 'the report has the command and the script');
like($job->{out}, qr/-f\s[\s\\]*'a script.sql'/, q{the script's folder is left out, as it may name a user});

# Only the candidate's transactions outlast a whole round.
write_files($folder, 'stalls.sql' => "SELECT pg_sleep(coalesce(current_setting('my.nap', true)::float8, 0) * 400);\n");
$job = servers(@sides, qw(--clients 1 --rounds 2 --duration 0.4s -- -f), "$folder/stalls.sql");
is_deeply([ $job->{status}, grep { $_ eq 'no_progress' } @{ $job->{rows}[0]{warnings} } ], [ 0, 'no_progress' ],
	'a side that finishes nothing is a finding') or diag $job->{err};

# Two clients of the candidate update one row at once, and its sessions may not idle.
run_command(qw(pgbench -i -q -s), $_ + 1, $nodes[$_]->connstr('postgres')) for 0, 1;
query($nodes[0], 'DROP EXTENSION test_spinlock_contention');
if (query($nodes[0], 'SHOW server_version_num') >= 150_000)
{
	$job = servers(@sides[ 0 .. 2 ], "$sides[3] options='-c default_transaction_isolation=serializable -c idle_session_timeout=200'",
		qw(--full --clients 6 --rounds 2 --duration 0.6s -- -b tpcb-like));
	like($job->{out}, qr/failed_transactions in 1 of 1 row.*failed\n.* 0[.]0%\n.* [1-9][.\d]*%\n/s, 'failed transactions are reported') or diag $job->{err};

	# pgbench does not log what fails after its time is up, so this client's log ends early.
	write_files($folder, 'doomed.sql' => join "\n", '\if :client_id = 1', ('SELECT pg_sleep(0.01);') x 10,
		q{DO 'BEGIN RAISE serialization_failure; END';}, '\else', 'SELECT 1;', '\endif');
	$job = servers(@sides, qw(--clients 2 --rounds 2 --duration 0.4s -- -f), "$folder/doomed.sql");
	is($job->{status}, 0, 'a client that only fails, and slowly, is not taken for a full disk') or diag $job->{err};
}
$job = finish(start_command('bash', '-c', 'ulimit -Sn 24 && exec "$@"', 'bash', qw(spinbench servers), @sides,
	qw(--clients 30 --rounds 2 --duration 0.4s -- -S)));
is($job->{status}, 0, 'pgbench needs no extension, and gets its open files') or diag $job->{err};
like($job->{out}, qr/different_data in .*pgbench_scale\n +baseline: 1\n +candidate: 2\n/s, 'different scales are pointed out');
like(run_command('bash', '-c', 'ulimit -n 24 && exec "$@"', 'bash', qw(spinbench servers), @sides, qw(--clients 30 -- -S))->{err},
	qr/30 clients need \d+ open files/, 'a hard limit is named at once');
query($nodes[0], 'CREATE EXTENSION test_spinlock_contention');

sub pgbench_pids
{
	my ($job) = @_;
	my $name = q{application_name='spinbench_} . $job->{harness}{KIDS}[0]{PID} . '_';
	return map { /^\s*(\d+)/ } grep { /$name/ } split /\n/, run_command(qw(ps -A -ww -o pid= -o args=))->{out};
}

sub descriptors_of
{
	my (@pids) = @_;
	return map { readlink($_) // () } grep { !m{/[012]$} } map { glob "/proc/$_/fd/*" } @pids;
}

for my $signal (qw(INT KILL))
{
	local $ENV{TMPDIR} = PostgreSQL::Test::Utils::tempdir();
	my @pids;

	$job = start_command(qw(spinbench servers --baseline), "$sides[1] password=first sslpassword=hidden", @sides[ 2, 3 ],
		qw(--clients 2 --duration 1h -- -S));
	eventually(sub { (@pids = pgbench_pids($job)) == 2 && process_states(@pids) =~ /T/ }) or die "no pgbench is stopped\n";
	if ($signal eq 'INT' && $^O eq 'linux')
	{
		unlike(join(q{}, map { slurp_file("/proc/$_/cmdline") } @pids), qr/first|hidden/, 'no secret is on a command line');
		is(scalar(grep { slurp_file("/proc/$_/environ") =~ /PGPASSWORD=first/ } @pids), 1, q{one side's password does not reach the other});
		my %ours = map { ($_ => 1) } descriptors_of($job->{harness}{KIDS}[0]{PID});
		delete @ours{ descriptors_of($$) };
		is_deeply([ grep { $ours{$_} && !/[(]deleted[)]/ } descriptors_of(@pids) ], [], 'nor does a descriptor of ours');
	}
	$job->{harness}->signal($signal);
	is(finish($job, $PROMPTLY)->{status}, $signal eq 'INT' ? 130 : 'signal 9', "SIG$signal ends it");
	ok(eventually(sub { process_states(@pids) !~ /^\s*[^Z\s]/m && !(my @files = glob "$ENV{TMPDIR}/*") }), 'and leaves no pgbench and no file');
}

{
	local $ENV{TMPDIR} = PostgreSQL::Test::Utils::tempdir();

	$job = start_command(qw(spinbench servers), @sides, qw(--clients 1 --rounds 2 --duration 0.4s -- -S));
	eventually(sub { truncate $_, 0 for glob "$ENV{TMPDIR}/*/0.*"; !is_running($job) });
	like(finish($job)->{err}, qr/log in \Q$ENV{TMPDIR}\E\S+ is cut short/, 'a log that has lost lines gives no figure');
}

# Each connection takes a second, in which the side that is ready must not get ahead.
my @both;
$job = start_command(qw(spinbench servers), (map { /^--/ ? $_ : "$_ options='-c post_auth_delay=1'" } @sides), qw(--clients 1 --duration 1h -- -S));
eventually(sub { (@both = pgbench_pids($job)) == 2 }) or die "never saw two pgbench\n";
like(process_states(@both), qr/T/, 'one side waits while the other connects');
$job->{harness}->signal('INT');
finish($job, $PROMPTLY);

# All that we send is logged here, as a pooler would pass it on.
my $log_size = -s $nodes[0]->logfile;
servers('--baseline', "$sides[1] options='-c log_statement=all'", @sides[ 2, 3 ], qw(--rounds 2 --duration 40ms --workers 1));
my $sent = substr slurp_file($nodes[0]->logfile), $log_size;
like($sent, qr/SET LOCAL search_path/, 'our settings are local to a transaction');
unlike($sent, qr/\bSET (?!LOCAL)|set_config[(][^)]*false/, 'and none stays behind');

write_files($folder, 'typo.sql' => "\\sett x 1\n");
for my $refusal (
	[ [ @sides[ 0, 1 ] ], qr/needs --baseline and --candidate/ ],
	[ [ @sides, qw(--clients 2) ], qr/--clients goes with pgbench/ ],
	[ [ @sides, qw(-- -S -c 4) ], qr/-c cannot be passed/ ],
	[ [ @sides, qw(-- -ST2) ], qr/-ST2 cannot be passed/ ],
	[ [ @sides, qw(-- -S -R 100) ], qr/-R cannot be passed.*unthrottled/ ],
	(map { [ [ @sides, qw(-- -S), $_ ], qr/\Q$_\E cannot be passed/ ] } qw(-v -r -l -L5 -d --sampling-rate=0.1 --unlogged-tables postgres)),
	[ [ @sides, qw(-- -S --rate=100) ], qr/--rate=100 cannot be passed/ ],
	[ [ @sides, qw(--rounds 1000 --duration 1s) ], qr/--duration must be from 2s to 24h for 1000 --rounds/ ],
	[ [ @sides, qw(--hold-ns 1 -- -S) ], qr/no effect on pgbench/ ],
	[ [ @sides, qw(--duration 0.1s -- -S) ], qr/--duration must be from 0[.]2s/ ],
	[ [ @sides, qw(--dry-run -- -f), "$folder/typo.sql" ], qr/refuses its options or scripts.*sett/s ],
	[ [ @sides, qw(--dry-run -- -f), "$folder/none.sql" ], qr/could not read pgbench's script/ ],
	[ [ @sides, qw(--clients 500 -- -S) ], qr/need a max_connections of at least 501/ ],
	[ [ (map { s/dbname='?postgres'?/dbname=template1/r } @sides), qw(-- -S) ], qr/pgbench -i.*pgbench failed/s ])
{
	$job = servers(@{ $refusal->[0] });
	like("$job->{status} $job->{err}", qr/^255 .*$refusal->[1]/s, "refused: $refusal->[1]");
}

my ($program) = grep { -x } map { "$_/spinbench" } split /:/, $ENV{PATH};
like(run_command('env', 'PATH=/nowhere', $program, 'servers', @sides, qw(--workers 1 --profile))->{err}, qr/--profile needs perf/, 'a missing perf is noticed first');

# A stand-in, as not every machine lets perf run.  It records nothing, and prints two stacks.
write_files($folder, 'bin/perf' => <<'SCRIPT');
#!/bin/sh
case $* in
record*true) [ -z "$DENIED" ] || { echo 'Access is limited' && false; } ;;
record*--mmap-pages=*) for file; do :; done; echo header >"$file"; exec sleep 60 ;;
script*) printf '\n\t  1 perform_spin_delay\n\t  2 s_lock\n\t  3 pgss_store\n\n\t  4 hash_search\n\t  5 main\n\n' ;;
esac
SCRIPT
chmod 0755, "$folder/bin/perf";
local $ENV{PATH} = "$folder/bin:$ENV{PATH}";
like(servers(@sides, qw(--workers 1 --rounds 2 --duration 20ms --profile))->{out},
	qr/by symbol.*hash_search +50[.]0% +[+]0[.]0 [(].*by caller.*pgss_store > s_lock +50[.]0% +[+]0[.]0 [(]/s, q{a profile names the lock's caller});
local $ENV{DENIED} = 1;
like(servers(@sides, qw(--workers 1 --duration 1h --profile))->{err}, qr/needs permission.*Access is limited/s, 'so is a lack of permission');

done_testing();
