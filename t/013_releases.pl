# What users wrote against a release, or stored with it, keeps working.  Each
# release wrote the files in its folder of t/fixtures.  Results are cut down to the rows
# that bring a new key, with a line for each; no value in them may ever be edited.
use strict;
use warnings;

use Digest::SHA qw(sha256_hex);
use List::Util qw(uniq);
use PostgreSQL::Test::Utils qw(slurp_file);
use SpinTest qw(start_node query run_command read_json);
use Test::More;
use Text::ParseWords qw(parse_line);

my $node = start_node('release');
my @releases = qw(1.0 1.1 1.2 1.3);
my $folder = PostgreSQL::Test::Utils::tempdir();
my $functions = q{FROM pg_proc WHERE probin = 'test_spinlock_contention'};

sub lines_of
{
	my ($name) = @_;
	return map { split /\n/, slurp_file($_) } glob "t/fixtures/*/$name";
}

sub runs
{
	my ($name, @command) = @_;
	my $job = run_command(@command);
	return is($job->{status}, 0, $name) || diag $job->{err};
}

sub psql_in
{
	my ($database, @arguments) = @_;
	return (qw(psql -X -q -A -t -v ON_ERROR_STOP=1 -d), $node->connstr($database), @arguments);
}

sub as_alice
{
	my ($database, @arguments) = @_;
	return ('spinbench', '-d', $node->connstr($database) . ' user=alice', @arguments, qw(--workers 1 --duration 20ms));
}

is(substr(sha256_hex(slurp_file('test_spinlock_contention--1.0.sql')), 0, 16), '562049bd7874ba10', 'the script of 1.0 is as released');
is(substr(sha256_hex(slurp_file('test_spinlock_contention--1.0--1.1.sql')), 0, 16), '7def47bd44fa771c', 'and that of 1.1');
is(substr(sha256_hex(slurp_file('test_spinlock_contention--1.1--1.2.sql')), 0, 16), 'eb946953f8c169dd', 'and of 1.2');
is(substr(sha256_hex(slurp_file('test_spinlock_contention--1.2--1.3.sql')), 0, 16), '50e65f283d58dd19', 'and of 1.3');

my %signatures = map { ($_ => 1) } split /\n/,
  query($node, "SELECT format('%s(%s) -> %s', proname, pg_get_function_arguments(oid), pg_get_function_result(oid)) $functions");
is_deeply([ grep { !$signatures{$_} } lines_of('functions.txt') ], [], 'every function has its arguments and columns');
is(query($node, "SELECT proname $functions GROUP BY 1 HAVING count(*) > 1"), q{}, 'no name is overloaded');
is( query(
		$node, q{SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
		WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'test_spinlock_contention')
		AND obj_description(objid, classid::regclass::name) IS NULL AND pg_describe_object(classid, objid, 0) !~ '\[\]'}),
	q{},
	'every function and type has a comment');

query($node, 'CREATE ROLE alice LOGIN');
for my $release (@releases)
{
	my ($restored, $kept) = map { $_ . $release =~ tr/./_/r } qw(restored kept);
	my ($dump, $append) = map { "t/fixtures/$release/$_.sql" } qw(dump append);
	my $rows = {
		'1.0' => 'comparisons WHERE (candidate_workload).think_ns = 210',
		'1.1' => 'until WHERE (candidate_workload).think_ns = 210',
		'1.2' => 'sweeps WHERE (workload).think_ns = 210',
		'1.3' => 'details WHERE takes_argument'
	}->{$release};

	query($node, "CREATE DATABASE $restored; CREATE DATABASE $kept");
	runs("$release: a dump restores", psql_in($restored, '-f', $dump));
	runs("$release: a script appends to its tables", psql_in($restored, '-f', $append));
	is($node->safe_psql($restored, "SELECT count(*) FROM $rows"), 2, "$release: old and new rows lie together");
	runs("$release: its grants let a user run spinbench", as_alice($restored, qw(compare s_lock tas)));

	$node->safe_psql($kept, "CREATE EXTENSION test_spinlock_contention VERSION '$release'");
	runs("$release: a database at that version takes the dump", psql_in($kept, '-f', $dump));
	runs("$release: and the new library serves every function there", psql_in($kept, '-f', $append));
	for my $case ([ '1.0', 'run' ], [ '1.1', qw(compare s_lock tas) ], [ '1.2', qw(paths snapshot) ])
	{
		my ($needed, @command) = @{$case};
		my $job = run_command(as_alice($kept, @command));

		like("$job->{status} $job->{err}", $release ge $needed ? qr/^0 / : qr/ALTER EXTENSION test_spinlock_contention UPDATE/,
			"$release: spinbench $command[0] runs, or names the upgrade");
	}

	$node->safe_psql($kept, q{CREATE VIEW quick AS SELECT * FROM spinlock_run('tas', 1, duration => '4ms');
		GRANT SELECT ON quick TO alice; ALTER EXTENSION test_spinlock_contention UPDATE});
	is($node->safe_psql($kept, 'SET ROLE alice; SELECT workers FROM quick'), 1, "$release: the upgrade keeps views and grants");
	runs("$release: and whoever could run spinbench still can", as_alice($kept, qw(compare s_lock tas)));
	is($node->safe_psql($kept, q{SELECT has_function_privilege('alice', 'spinlock_session()', 'EXECUTE')}), 'f', "$release: but cannot read a session's settings");
	runs("$release: and can still run paths", as_alice($kept, qw(paths snapshot)));
}

my @files = glob 't/fixtures/*/*.json';
cmp_ok(scalar @files, '>=', 13, 'there are result files of every kind');
for my $file (@files)
{
	my $report = run_command('spinbench', 'report', '--full', $file, '--csv', "$folder/out.csv", '--plot', "$folder/out.svg");
	my ($header, @lines) = map { [ parse_line(q{,}, 0, $_) ] } split /\r\n/, slurp_file("$folder/out.csv") =~ s/['\\]//gr;
	my @rows = map { @{ $_->{rows} } } @{ read_json($file)->{sections} };
	my ($compared, @lost) = (0);

	is($report->{status}, 0, "$file reads") or diag $report->{err};
	is(scalar @lines, scalar @rows, "$file: with every row");
	for my $number (keys @rows)
	{
		my %read = map { ($header->[$_] => $lines[$number][$_]) } keys @{$header};
		my @figures = grep { !ref $rows[$number]{$_} && ($rows[$number]{$_} // q{}) =~ /^-?\d/ } keys %{ $rows[$number] };

		$compared += @figures;
		push @lost, grep { ($read{$_} // q{}) eq q{} || abs($read{$_} - $rows[$number]{$_}) > 1e-5 * abs $read{$_} } @figures;
	}
	is_deeply([ $compared > 3, @lost ], [1], "$file: and every figure") or diag "@lost";
}
like(slurp_file("$folder/out.csv"), qr/\A\Q$_\E[,\r]/, q{the CSV's columns keep their places}) for lines_of('csv_columns.txt');

# Each option, with a command that takes it.
my %values = (
	clients => 1, duration => '1s', 'time-budget' => '1min', confidence => 0.9, rounds => 2, 'candidate-set' => 'hold_ns=1',
	pattern => 'ring', 'queue-size' => 999, pin => 'none', stall => 'yield', json => "$folder/a.json", csv => "$folder/a.csv",
	plot => "$folder/a.svg", dbname => 'postgres', host => $node->host, port => $node->port, username => query($node, 'SELECT user'),
	map { ($_ => undef) } qw(full dry-run colocate sample-waits fail-if-slower no-password password version help));
my @options = uniq map { substr $_, 2 } lines_of('options.txt');
my @compare = map { ("--$_", exists $values{$_} ? $values{$_} // () : 1) } grep { !/^(?:clients|password|version|help|baseline|candidate|profile|precision)$/ } @options;
my @servers = map { ("--$_", $node->connstr('postgres')) } qw(baseline candidate);

runs('every option of one server', qw(spinbench compare s_lock tas), @compare);
runs('and of two', qw(spinbench servers --clients 1 --precision 1 --dry-run), @servers, qw(-- -S));
like(run_command(qw(spinbench report --profile none))->{err}, qr/report does not take/, '--profile');
runs("$_", 'spinbench', $_) for qw(--version -V --help -?);
like(run_command(qw(spinbench report --password -W -w -h x -p 1 -U x -d x none))->{err}, qr/report does not take/, 'and the short ones');

# The scripts read their options before they build, and here find no PostgreSQL to build for.
local $ENV{PG_CONFIG} = '/nowhere';
for my $command (
	[qw(tools/sandbox -c a=b -- true)], [qw(tools/bench --time-budget=1min)], [qw(tools/bench run)], [qw(tools/test t/012_docs.pl)],
	[qw(tools/ab -a a=b -b a=b -c a=b -ca=b --instances=2 --scale 1 --time-budget 1min /nowhere /nowhere --workers 1)])
{
	like(run_command(@{$command})->{err}, qr{no such pg_config: /nowhere}, "@{$command}");
	like(run_command($command->[0], '--help')->{out}, qr/^Usage: $command->[0]/, "$command->[0] --help");
}

# tools/patch gets as far as the tree.
my %of_patch = (
	tree => '/nowhere', base => 'HEAD', configure => '--enable-debug', cflags => '-g', instances => 2, scale => 1, 'hold-ns' => '0,50',
	vs => 'other.patch', rows => 'spin_alone', arch => 'aarch64', 'set-up' => 'pgbench/take.sql',
	map { ($_ => undef) } qw(two-servers pgbench profile clear-cache));
my @for_patch = map { m{^tools/patch --(.*)} } lines_of('tool_options.txt');
my %all_values = (%values, %of_patch);
my @arguments = map { ("--$_", exists $all_values{$_} ? $all_values{$_} // () : 1) }
  grep { !/^(?:version|help|baseline|candidate|candidate-set|dbname|precision|profile|clear-cache|show-diff|counts-only|with)$/ } @for_patch, @options;
like(run_command(qw(tools/patch -c a=b -a a=b my.patch -b a=b), @arguments, qw(-- -S))->{err}, qr{--tree names no folder: /nowhere}, 'every option of tools/patch');
like(run_command(qw(tools/patch --tree /nowhere --counts-only --show-diff --with examples/xid_horizon.c))->{err}, qr/names no folder/, 'and the rest');

done_testing();
