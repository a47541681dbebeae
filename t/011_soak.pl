# Random calls from several connections, with up to three faults at once: cancels,
# terminations, stops and storms of signals.
# SOAK_SECONDS sets the length, and SOAK_SEED the choices.
use strict;
use warnings;

use SpinTest qw(start_node query start_query is_running finish kill_often write_files nothing_left no_crash);
use Test::More;
use Time::HiRes qw(sleep time);

my $seed = $ENV{SOAK_SEED} // 1;
my $until = time + ($ENV{SOAK_SECONDS} // 10);
srand $seed;

my $node = start_node(
	'soak',
	'max_worker_processes = 16',
	'shared_buffers = 8MB',
	'test_spinlock_contention.disposable_cluster = on',
	q{test_spinlock_contention.starvation_limit = '200ms'});
my @paths = split /\n/, query($node, 'SELECT name FROM spinlock_paths() WHERE available');
my $sound = q{FROM spinlock_kinds() WHERE available AND lock_kind <> 'broken'};
my @kinds = split /\n/, query($node, "SELECT lock_kind $sound");
my @client_kinds = split /\n/, query($node, "SELECT lock_kind $sound AND for_clients");

# A bystander has objects with names like those of the paths, and keeps making more.
query($node, 'CREATE ROLE bystander; GRANT CREATE ON DATABASE postgres TO bystander; GRANT CREATE ON SCHEMA public TO bystander');
my $bystanders = 0;

sub add_bystanders_objects
{
	my $schema = 'pg_spinlock_scratch_' . $bystanders++;

	write_files($node->data_dir, "base/9999/$bystanders" => 'theirs');
	return query($node, "SET allow_system_table_mods = on; SET ROLE bystander; CREATE SCHEMA $schema; CREATE DOMAIN $schema.price AS int; CREATE TABLE orders_$bystanders (total $schema.price)");
}

sub any_of
{
	my (@choices) = @_;
	return $choices[ rand @choices ];
}

sub workload
{
	my ($for_clients) = @_;
	my %choices = (
		hold_ns => [ 0, 50, 5000, 1_000_000 ],
		think_ns => [ 0, 200, 50_000 ],
		think_jitter_pct => [ 30, 100 ],
		cache_lines => [ 1, 4 ],
		colocate => ['false'],
		shared_pct => [ 50, 100 ],
		spins_per_delay => [ 1, 10_000 ],
		stall => [qw('yield' 'sleep' 'fault')],
		stall_every => [ 1, 20 ],
		$for_clients
		? ()
		: (pattern => [qw('pipelined' 'ring')], locks => [ 2, 1024 ], queue_size => [ 100, 99_999 ],
			message => [ q{''}, q{repeat('m', 3000)} ], pin => [q{'none'}], sample_waits => ['true']));
	return 'spinlock_workload(' . join(q{, }, map { "$_ => " . any_of(@{ $choices{$_} }) } grep { rand() < 0.4 } sort keys %choices) . ')';
}

sub random_call
{
	my ($workers, $time, $kind, $other) = (1 + int rand 7, any_of(qw(10ms 50ms 400ms)), any_of(@kinds), any_of(@kinds));
	return 'SELECT count(*) FROM ' . any_of(
		"spinlock_run('$kind', $workers, ${\ workload()}, '$time')",
		"spinlock_compare('$kind', '$other', '{$workers}', ${\ workload()}, ${\ workload()}, '$time', rounds => 3)",
		"spinlock_sweep('{$kind,$other}', '{$workers}', ${\ workload()}, '$time')",
		"spinlock_run('${\ any_of(@paths)}', $workers, duration => '$time')",
		"spinlock_compare('${\ any_of(@paths)}', '${\ any_of(@paths, $kind)}', '{$workers}', duration => '$time', rounds => 3)",
		"test_spinlock_contention_pipelined(1000, 'soak', 5000, $workers, true, '$kind')",
		"spinlock_take('${\ any_of(@client_kinds)}', 300, ${\ workload(1)})");
}

# Interrupted, out of slots, or given up because of a stop or a storm.
my $EXPECTED = qr/^(?:done|57014|57P01|53400|55P03|57000)$/;
my (@jobs, %outcomes);

# Stopped processes may hold the server's own locks, so nothing is asked of it meanwhile.
sub cause_faults
{
	my @victims = split /\n/, query(
		$node, sprintf q{SELECT pid FROM pg_stat_activity
		WHERE backend_type = 'test_spinlock_contention' OR application_name = 'background'
		ORDER BY md5(pid || '%s') LIMIT %d}, rand, any_of(1, 1, 2, 3));
	my %faults = map { ($_ => any_of(qw(INT TERM STOP storm))) } @victims;
	my @stopped = grep { $faults{$_} eq 'STOP' } @victims;

	kill 'STOP', @stopped;
	for my $pid (grep { $faults{$_} ne 'STOP' } @victims)
	{
		$faults{$pid} eq 'storm' ? kill_often(any_of(qw(INT USR1)), $pid, 1100) : kill $faults{$pid}, $pid;
	}
	sleep rand 0.3 if @stopped;
	return kill 'CONT', @stopped;
}

sub note_outcome
{
	my ($job) = @_;
	my ($state) = finish($job)->{err} =~ /(?:ERROR|FATAL):  (\w{5})/;

	# A worker ended before our code ran in it, or a session as it connects, has no SQLSTATE to show.
	$state = '57P01' if $job->{err} =~ /exited before it joined|server closed the connection|failed: FATAL:  (?:terminating|canceling)/;
	$state //= $job->{status} == 0 ? 'done' : 'unknown';
	diag "$job->{sql}\n$job->{err}" if $state !~ $EXPECTED;
	return $outcomes{$state}++;
}

while (time < $until)
{
	my @done = grep { !is_running($_) } @jobs;
	note_outcome($_) for @done;
	@jobs = grep { !defined $_->{status} } @jobs;
	die "a call hangs: $jobs[0]{sql}\n" if @jobs && time > $jobs[0]{began} + 120;
	while (@jobs < 3)
	{
		my $sql = random_call();
		push @jobs, start_query($node, $sql);
		@{ $jobs[-1] }{qw(sql began)} = ($sql, time);
	}
	sleep rand 0.1;
	add_bystanders_objects() if $bystanders < 2 || rand() < 0.05;
	cause_faults() if rand() < 0.25;
}
note_outcome($_) for @jobs;

note "seed $seed: ", join q{, }, map { "$_ $outcomes{$_}" } sort keys %outcomes;
ok($outcomes{done}, 'some calls ran to their end');
ok($outcomes{57014} || $outcomes{'57P01'}, 'some were interrupted');
is_deeply([ grep { !$EXPECTED } keys %outcomes ], [], 'none failed in any other way');
nothing_left($node, 'the soak');
is(query($node, q{SELECT workers FROM spinlock_run(workers => 15, duration => '1ms')}), 15, 'every slot is free');
query($node, "SELECT spinlock_taken(lock_kind, reset => true) $sound AND for_clients");
is(query($node, "SELECT sum(spinlock_take(lock_kind)) $sound AND for_clients"), 0, 'and every cluster lock');
query($node, q{SELECT spinlock_run('snapshot', 1, duration => '1ms')});
is(scalar(my @files = glob $node->data_dir . '/base/9999/*'), $bystanders, q{no path's file outlasts the next run, and each of the bystander's does});
is(query($node, q{SELECT count(*), (SELECT count(*) FROM pg_attribute WHERE attname = 'total') FROM pg_namespace WHERE nspname LIKE '%scratch%'}),
	"$bystanders|$bystanders", 'likewise their schemas and columns');

# Lock names are parsed in the server, so this is where they are fuzzed.
is( query(
		$node, qq{SELECT setseed(1.0 / (1 + $seed));} . q{
		CREATE FUNCTION outcome(name text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN
			RETURN spinlock_taken(name) >= 0;
		EXCEPTION WHEN invalid_parameter_value OR feature_not_supported THEN RETURN false; END $$;
		SELECT count(*) FILTER (WHERE outcome(name)::bool <> (name ~* '^\s*(s_lock\s*|ttas\s*(/\s*none\s*)?)$')),
			count(*) FILTER (WHERE outcome(name)::bool) > 100
		FROM (SELECT (SELECT string_agg((ARRAY['ttas', 'TTAS', 's_lock', '/', 'None', ' ', E'\n', '%s', '''', repeat('x', 300)])[1 + floor(10 * random())], '')
			FROM generate_series(0, i % 5)) FROM generate_series(1, 20000) i) names(name)}) =~ s/^\s+//r,
	'0|t',
	'20,000 random lock names are taken or refused as the grammar says');

no_crash($node);
done_testing();
