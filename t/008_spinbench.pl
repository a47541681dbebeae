# spinbench against one real server.
use strict;
use warnings;

use PostgreSQL::Test::Utils qw(slurp_file);
use SpinTest qw(start_node query start_command finish run_command
  await_workers nothing_left spinbench read_json write_files $PROMPTLY);
use Test::More;

my $node = start_node('spinbench', 'test_spinlock_contention.disposable_cluster = on');
my $folder = PostgreSQL::Test::Utils::tempdir();
my @quick = qw(--duration 30ms);

sub saved
{
	my ($name) = @_;
	return read_json("$folder/$name");
}

sub fit_for_mail
{
	my ($job, $name) = @_;
	is($job->{status}, 0, "$name succeeds") or diag $job->{err};
	like($job->{err}, qr/\Aspinbench: this will take about \d+ s\n\z/, "$name says how long, and no more");
	return unlike($job->{out}, qr/^.{79}|[ ]$|[\t\r]|^>|^From[ ]/m, "$name is fit for mail");
}

my $help = run_command(qw(spinbench --help))->{out};
my @fields = split /\n/, query($node, q{SELECT replace(attname, '_', '-') FROM pg_attribute WHERE attrelid = 'spinlock_workload'::regclass});
is_deeply([ grep { $help !~ /--$_\b/ } @fields ], [], 'every workload field is an option');
like(run_command(qw(spinbench --version))->{out}, qr/^spinbench 1[.]/, '--version');

my $job = run_command(
	'spinbench', 'run', 'ttas/none', '-h', $node->host, '-p', $node->port, qw(-d postgres --workers), '1,3', @quick,
	qw(--hold-ns 77 --colocate off --sample-waits --stall=yield --json), "$folder/run.json");
fit_for_mail($job, 'run');
like($job->{out}, qr/hold_ns=77.*colocate=false/s, 'the report names the workload');
unlike($job->{out}, qr/\Q${\ $node->host}\E|postgres\b/, 'but no host or user');
is_deeply(
	[ map { [ @{$_}{qw(lock_kind workers)}, $_->{workload}{hold_ns} ] } @{ saved('run.json')->{sections}[0]{rows} } ],
	[ [ 'ttas/none', 1, 77 ], [ 'ttas/none', 3, 77 ] ],
	'options reach the server');
is(run_command('spinbench', 'report', "$folder/run.json")->{out}, $job->{out}, 'a saved result reads the same');

$job = spinbench($node, qw(sweep s_lock mcs --sample-waits --workers), '1,23', @quick, '--plot', "$folder/sweep.svg");
fit_for_mail($job, 'sweep');
like($job->{out}, qr/^ +Caution: short_run in \d of 4 rows: [A-Z].* Notes: /ms, 'a grave warning comes as a sentence, and others are named');
like(slurp_file("$folder/sweep.svg"), qr/throughput.*mcs.*waits.*<\/svg>/s, 'the plot has its panels');

$job = spinbench($node, qw(survey --rounds 2 --duration 12ms --json), "$folder/survey.json", '--plot', "$folder/survey.svg");
fit_for_mail($job, 'survey');
my @rows = map { @{ $_->{rows} } } @{ saved('survey.json')->{sections} };
cmp_ok(scalar @rows, '>=', 9, 'the survey has a row for each question');
cmp_ok(abs($rows[0]{row_confidence} - (1 - 0.05 / @rows)), '<', 1e-12, 'and they share the confidence');

$job = spinbench($node, qw(paths lock_weak wal_flush), qw(--duration 40ms --workers), '1,2',
	'--json', "$folder/paths.json", '--plot', "$folder/paths.svg");
is_deeply([ map { scalar grep { $_->{latency_p99_ns} } @{ $_->{rows} } } @{ read_json("$folder/paths.json")->{sections} } ],
	[ 2, 2 ], 'spinbench sweeps paths') or diag $job->{err};
like($job->{out}, qr/p50 +p99.*^ +wal_flush +2 .*wal_flush: commits of/ms, 'and says what each stands for');

my $grid = 'ttas:min_sleep_us=50,100:max_pauses=1,8';
my @variants = map { ("ttas:min_sleep_us=$_:max_pauses=1", "ttas:min_sleep_us=$_:max_pauses=8") } 50, 100;
$job = spinbench($node, qw(compare s_lock), $grid, qw(--workers 1 --rounds 2 --duration 8ms --json), "$folder/variants.json");
fit_for_mail($job, 'a grid of wait loops');
is_deeply([ map { $_->{rows}[0]{candidate} } @{ saved('variants.json')->{sections} } ], \@variants, 'has every combination');
$job = spinbench($node, 'sweep', $grid, qw(--workers 1), @quick);
is_deeply([ $job->{out} =~ /^  \[\d\] (\S+)$/mg ], \@variants, 'and a sweep spells each out below its table');

# The verdicts here are far beyond any noise, or made so by the margin.
my @judged = (qw(compare s_lock s_lock --workers 1 --fail-if-slower --duration 100ms --rounds));
is(spinbench($node, @judged, qw(8 --candidate-set hold_ns=100000))->{status}, 1, 'slower exits 1');
is(spinbench($node, @judged, qw(8 --hold-ns 100000 --candidate-set hold-ns=0))->{status}, 0, 'faster exits 0');
$job = spinbench($node, @judged, qw(2 --margin 0 --confidence 0.9999));
is($job->{status}, 125, 'undecided exits 125');
like($job->{out} =~ s/\s+/ /gr, qr/at 1 worker, which does not mean equal: (?:no change beyond \d|nothing is ruled out)/, 'and says what it rules out');
unlike($job->{out}, qr/--margin\b(?!=0)/, 'but suggests no wider margin');

$job = spinbench($node, qw(compare s_lock s_lock --workers 1 --duration 100ms --candidate-set hold_ns=100000));
like($job->{out}, qr/\A.*\nMachine: .*\n(?: .*\n)?Settings: .*\n(?: .*\n)*\nAnswers\n  - The candidate is slower than the baseline at 1 worker/, 'a report opens with its answer');
like($job->{out} =~ s/\s+/ /gr, qr/over \d+ s .*in operations per second/, 'and says what is counted, and when');

$job = spinbench($node, qw(compare none none --workers 1 --duration 50ms --spread 2s --json), "$folder/spread.json");
cmp_ok(saved('spread.json')->{period_seconds}, '>', 1, 'rounds can be spread over a longer time');
$job = spinbench($node, qw(compare none none --workers 1 --precision 50 --json), "$folder/precise.json");
my $row = saved('precise.json')->{sections}[0]{rows}[0];
cmp_ok($row->{high_pct} - $row->{low_pct}, '<=', 100, 'a precision is reached');
is(query($node, "SELECT abs(low_pct - $row->{low_pct}) < 1e-9 FROM spinlock_verdict("
		  . join(q{,}, map { "'{@{[ join q{,}, @{$_} ]}}'" } @{$row}{qw(baseline_samples candidate_samples)}) . ')'),
	't', 'and the samples give that interval again');

$job = spinbench($node, qw(compare tas ttas --workers 1 --rounds 2 --hold-ns), '0,50,1000', '--think-ns', '0,200', @quick,
	'--json', "$folder/grid.json", '--plot', "$folder/grid.svg");
fit_for_mail($job, 'a grid');
is(join(q{ }, map { "$_->{workload}{hold_ns}/$_->{candidate_workload}{think_ns}" } @{ saved('grid.json')->{sections}[0]{rows} }),
	'0/0 0/200 50/0 50/200 1000/0 1000/200', 'lists give a row for each combination');
like($job->{out}, qr{^ +hold_ns=1000 think_ns=200 +1 }m, 'the report tells them apart');
like(slurp_file("$folder/grid.svg"), qr/(?=.*>hold_ns<)(?=.*1 worker, think_ns=200)(?=.*Machine: )(?=.*Workload: tight)(?=.*Warnings: )/s,
	'the plot is a map, with the machine, the workload and the warnings');

like(spinbench($node, qw(run --workers 2 --workers 1 --duration 1ms))->{err},
	qr/warning: --workers is given more than once/, 'a repeated option is pointed out');
like(spinbench($node, qw(run --full --workers 1 --duration 1ms), $ENV{CUSTOM_LOCK} ? 'custom' : ())->{out},
	$ENV{CUSTOM_LOCK} ? qr{To repeat:\n  CUSTOM_LOCK=\S+[.]h tools/bench run.*Custom: +\S+[.]h}s : qr/To repeat:\n  spinbench run/,
	'a custom lock is named, if there is one');

# Text stays text, in SQL, JSON, CSV, gnuplot and the shell.
my $nasty = qq{a'b"c,d\n`touch $folder/ran` \$(touch $folder/ran); --\\ \@x \xc3\xa9\\};
my $name = $nasty =~ tr{/}{_}r;
$job = spinbench($node, qw(compare s_lock tas --pattern ring --workers 1 --rounds 2), @quick, '--message', $nasty,
	'--label', $nasty, map { ('--' . ($_ eq 'svg' ? 'plot' : $_), "$folder/$name.$_") } qw(json csv svg));
fit_for_mail($job, 'nasty text');
utf8::decode(my $characters = $nasty);
is(saved("$name.json")->{label}, $characters, 'JSON holds the label');
is(saved("$name.json")->{sections}[0]{rows}[0]{workload}{message}, $characters, 'the server got the message');
like(slurp_file("$folder/$name.svg"), qr/`touch /, 'the plot shows the label');

rename "$folder/$name.csv", "$folder/plain.csv" or die "rename: $!\n";
my $columns = slurp_file("$folder/plain.csv") =~ s/\r\n.*//sr =~ s/(\w+)/"$1" text/gr;
is( query(
		$node, qq{CREATE TABLE saved ($columns); COPY saved FROM '$folder/plain.csv' (FORMAT csv, HEADER);
		SELECT label, message = label, workers FROM saved}),
	"$nasty|t|1",
	'COPY reads the CSV');

my ($command) = $job->{out} =~ /To repeat:\n(.*)/s;
like(run_command('bash', '-c', "spinbench() { printf '<%s>' \"\$@\"; }; $command")->{out},
	qr/^<compare><s_lock><tas>.*<--message=\Q$nasty\E>$/s, 'the shell reads the command back');
ok(!-e "$folder/ran", 'nothing was executed');

# The first row ends quickly, and the second only when it is interrupted.
for my $how (qw(INT lost))
{
	$job = start_command('spinbench', '-d', $node->connstr('postgres'), qw(run --duration 1s --workers),
		join(q{,}, 1, (2) x 100), '--json', "$folder/$how.json");
	await_workers($node, 2);
	if ($how eq 'INT')
	{
		$job->{harness}->signal('INT');
	}
	else
	{
		query($node, q{SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name NOT IN ('', 'psql') AND pid <> pg_backend_pid() AND backend_type = 'client backend'});
	}
	is(finish($job, $PROMPTLY)->{status}, $how eq 'INT' ? 130 : 255, "$how: the status");
	like($job->{out}, qr/INCOMPLETE.*s_lock +1 /s, "$how: the report has the rows so far");
	is(saved("$how.json")->{sections}[0]{rows}[0]{workers}, 1, "$how: so has the file");
	nothing_left($node, $how);
}

$job = start_command('spinbench', '-d', $node->connstr('postgres'), qw(run --duration 1h --workers 2));
await_workers($node, 2);
$job->{harness}->signal('KILL');
finish($job);
nothing_left($node, 'a killed client');

$job = spinbench($node, qw(compare s_lock tas --time-budget 10min --workers 1 --dry-run));
like($job->{err}, qr/about 10 min/, 'a budget sets the estimate');

query($node, 'CREATE DATABASE bare; CREATE ROLE "plain user" LOGIN');
my @long = qw(--duration 1h);
my @refusals = (
	[ [], qr/no command/ ],
	[ ['race'], qr/unknown command/ ],
	[ [qw(compare tas)], qr/two locks/ ],
	[ [qw(run --frobnicate)], qr/--help/ ],
	[ [qw(run --margin 2)], qr/run does not take --margin/ ],
	[ [qw(run --workers 1-4)], qr/--workers must be a list/ ],
	[ [qw(run --duration soon)], qr/--duration must be a time/ ],
	[ [qw(run --hold-ns 1.5)], qr/--hold-ns must be a whole number from 0 to/ ],
	[ [ qw(run --hold-ns), '1,2' ], qr/only the workload options of compare take lists/ ],
	[ [ qw(compare tas ttas --hold-ns), '1,000' ], qr/write numbers without one/ ],
	[ [ qw(compare tas ttas --hold-ns), join(q{,}, 1 .. 40), '--think-ns', join q{,}, 1 .. 40 ], qr/rows, and a command may have 1000/ ],
	[ [ qw(compare tas), 'ttas:min_sleep_us=1,000' ], qr/write numbers without one/ ],
	[ [ qw(compare tas), 'ttas:min_sleep_us=1,' ], qr/min_sleep_us must be a whole number/ ],
	[ [ qw(compare tas), 'ttas:yields=1,max_pauses=2' ], qr/A colon separates/ ],
	[ [ 'sweep', 'ttas:yields=' . join q{,}, 1 .. 100 ], qr/more than \d+ locks/ ],
	[ [qw(run --pin spread@node1023)], qr/NUMA node 1023/ ],
	[ [qw(compare tas ttas --precision 1 --duration 1s)], qr/--precision sets each row's time/ ],
	[ [qw(compare tas ttas --spread 2min --time-budget 1min)], qr/--spread must not be longer/ ],
	[ [qw(run --pattern loose)], qr/unknown pattern.*tight, pipelined/s ],
	[ [qw(compare tas ttas --candidate-set nothing=1)], qr/FIELD=VALUE/ ],
	[ [ 'run', '--label', "\xff" ], qr/not valid UTF-8/ ],
	[ [ qw(compare tas tax), @long ], qr/unknown lock kind "tax"/ ],
	[ [qw(sweep tas tax --dry-run)], qr/unknown lock kind/ ],
	[ [qw(survey --pin 4095 --dry-run)], qr/pin / ],
	[ [qw(run --json --dry-run)], qr/must not be empty or start with "-"/ ],
	[ [qw(survey --time-budget 100ms)], qr/needs at least \d+ s/ ],
	[ [ 'run', '--workers', '1,200', @long ], qr/ALTER SYSTEM SET max_worker_processes = 201/ ],
	[ [ 'run', @long, '--json', "$folder/no/such.json" ], qr/could not write.*No such file/ ],
	[ [ 'run', @long, '--csv', $folder ], qr/not a regular file/ ],
	[ [ 'run', @long, '--csv', "$folder/x", '--json', "$folder/./x" ], qr/named twice/ ],
	[ [ 'run', @long, '--plot', "$folder/x.pdf" ], qr/must end in .svg/ ],
	[ [ 'run', '-d', $node->connstr('bare') ], qr/CREATE EXTENSION test_spinlock_contention;/ ],
	[ [ 'run', '-d', "host=$folder" ], qr/connection to server/ ]);
for my $refusal (@refusals)
{
	my ($arguments, $message) = @{$refusal};
	$job = spinbench($node, @{$arguments});
	like("$job->{status} [$job->{out}] $job->{err}", qr/^255 \[\] .*$message/s, "refused: $message");
}
is_deeply([ glob "$folder/.spinbench*" ], [], 'no temporary file is left');

my ($program) = grep { -x } map { "$_/spinbench" } split /:/, $ENV{PATH};
like(run_command('env', 'PATH=/nowhere', $program, 'run', '--plot', "$folder/x.svg")->{err},
	qr/needs gnuplot/, 'a missing gnuplot is noticed first');

query($node, 'CREATE SCHEMA "odd place"; GRANT USAGE ON SCHEMA "odd place" TO PUBLIC;
	ALTER EXTENSION test_spinlock_contention SET SCHEMA "odd place"');
my @as_user = ('-U', 'plain user', qw(compare s_lock tas --workers 1), @quick);
my ($grant) = spinbench($node, @as_user)->{err} =~ /(GRANT .*;)/;
query($node, $grant);
is(spinbench($node, @as_user)->{status}, 0, 'the GRANT in the hint mends a missing privilege, in any schema');

done_testing();
