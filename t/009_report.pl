# spinbench report, which needs no server.
use strict;
use warnings;

use Encode qw(encode);
use JSON::PP;
use List::Util qw(max);
use PostgreSQL::Test::Utils qw(slurp_file);
use SpinTest qw(run_command write_files);
use Test::More;

my $folder = PostgreSQL::Test::Utils::tempdir();
my $original = slurp_file('t/fixtures/1.0/compare.json');
my $json = JSON::PP->new->utf8->canonical;

sub report
{
	my ($content, @arguments) = @_;
	write_files($folder, 'result.json' => $content);
	return run_command('spinbench', 'report', "$folder/result.json", @arguments);
}

sub edited
{
	my ($edit) = @_;
	my $result = $json->decode($original);
	$edit->($result);
	return $json->encode($result);
}

my $clean = report($original)->{out};
like($clean, qr/s_lock -> handoff/, 'a saved result');

my %forms = (
	'one line, its keys sorted' => $json->encode($json->decode($original)),
	'BOM and CRLF' => "\xEF\xBB\xBF" . $original =~ s/\n/\r\n/gr,
	'UTF-16' => "\xFF\xFE" . encode('UTF-16LE', Encode::decode('UTF-8', $original)),
	'escapes and indentation' => JSON::PP->new->ascii->pretty->encode($json->decode($original)),
	'unknown keys' => edited(sub { $_[0]{new} = $_[0]{sections}[0]{rows}[0]{new} = { a => [1] } }));
for my $form (sort keys %forms)
{
	is(report($forms{$form})->{out}, $clean, $form);
}

my @refusals = (
	[ q{}, 'it is empty' ],
	[ "Dear list,\n$original", 'not valid JSON at line 1' ],
	[ $original =~ s/"label":/"label"/r, 'not valid JSON at line 5' ],
	[ $original =~ s/\n}/,}/r, 'not valid JSON at line' ],
	[ '[1]', 'not a spinbench result' ],
	[ '[' x 100_000, 'nested more than 32' ],
	[ $original =~ s/spinbench/\xff\xff/r, 'not UTF-8' ],
	[ $original =~ s/"label":/"label": 1, "label":/r, 'key "label" twice' ],
	[ edited(sub { $_[0]{format_version} = 2 }), 'format version 2' ],
	[ edited(sub { delete $_[0]{confidence} }), 'no valid "margin_pct" and "confidence"' ],
	[ edited(sub { $_[0]{sections}[0]{rows}[1]{candidate} = 'mcs' }), 'compare different locks' ],
	[ edited(sub { $_[0]{sections} = [] }), 'no rows' ],
	[ edited(sub { $_[0]{sections}[0]{rows}[1]{change_pct} = '3,5' }), 'no number for "change_pct"' ],
	[ edited(sub { $_[0]{sections}[0]{rows}[1]{verdict} = 'great' }), 'no valid "verdict"' ]);
for my $refusal (@refusals)
{
	my $job = report($refusal->[0]);
	like("$job->{status} [$job->{out}] $job->{err}", qr/^255 \[\] .*result[.]json.*\Q$refusal->[1]\E/, $refusal->[1]);
}

my @cuts = map { 1 + int($_ * (length($original) - 3) / 60) } 0 .. 60;
is_deeply([ grep { report(substr $original, 0, $_)->{err} !~ /truncated/ } @cuts ], [], 'a file cut anywhere is called truncated');

like(report($original, '--csv', "$folder/result.json")->{err}, qr/named twice/, 'a report does not overwrite its input');
report(edited(sub { $_[0]{label} = '=1+1' }), '--csv', "$folder/out.csv");
like(slurp_file("$folder/out.csv"), qr/^"'=1[+]1",/m, 'a label is no formula');

like(run_command(qw(spinbench report --fail-if-slower -- t/fixtures/1.0/sweep.json))->{err},
	qr/needs results with verdicts/, 'no verdict is not a good one');
is(report(edited(sub { unshift @{ $_[0]{sections} }, { type => 'compare', rows => [] } }))->{out},
	$clean, 'an empty section is passed over');

# A stand-in for gnuplot that hands the script back.
write_files($folder, 'bin/gnuplot' => "#!/bin/sh\nexec cat\n");
chmod 0755, "$folder/bin/gnuplot";
{
	local $ENV{PATH} = "$folder/bin:$ENV{PATH}";
	report(edited(sub { @{ $_[0]{sections}[0]{rows} } = reverse @{ $_[0]{sections}[0]{rows} }; $_[0]{complete} = JSON::PP::false }),
		't/fixtures/1.0/compare.json', '--plot', "$folder/script.svg");
}
is(scalar(() = slurp_file("$folder/script.svg") =~ /series\d << END\n1 .*\n2 .*\nEND/g), 4, 'a plot keeps files apart, and workers in order');
like(slurp_file("$folder/script.svg"), qr/title 'INCOMPLETE/, 'and says if one was cut short');

report(edited(sub { $_[0]{label} = "a\x{FFFF}\x{FFFE}\x{85}\x{1}<&b" }), '--plot', "$folder/odd.svg");
like(slurp_file("$folder/odd.svg"), qr/a +&lt;&amp;b/, 'a plot holds no character that XML forbids');

for my $case ([ 20, 100 ], [ 400, 600 ])
{
	my ($change, $end) = @{$case};

	report(edited(sub { @{ $_[0]{sections}[0]{rows}[0] }{qw(change_pct low_pct high_pct)} = ($change, -80, 990) }), '--plot', "$folder/wide.svg");
	is(max(slurp_file("$folder/wide.svg") =~ /<text> *(\d+)</g), $end, "with a change of $change%, a wide interval leaves the axis at $end");
}
report(slurp_file('t/fixtures/1.3/other_cpu.json'), '--plot', "$folder/emulated.svg");
unlike(slurp_file("$folder/emulated.svg"), qr/unknown/, 'a plot of what was only emulated names no machine');

# gnuplot and XML each give some of this a meaning.  It stands wherever a result has text of the user's.
my $hostile = q{90% r'']]>\\n&"`id`@a$};
my $escaped = q{90% r'']]&gt;\\n&amp;&quot;`id`@a$};
for my $file (glob 't/fixtures/*/*.json')
{
	my $result = $json->decode(slurp_file($file));

	$result->{label} = $result->{environment}{cpu_model} = $hostile;
	for my $section (@{ $result->{sections} })
	{
		$section->{title} = $hostile;
		for my $row (@{ $section->{rows} })
		{
			$row->{$_} = $hostile for grep { exists $row->{$_} } qw(lock_kind candidate);
		}
	}
	for my $others ([], [$file])
	{
		unlink "$folder/hostile.svg";
		my $job = report($json->encode($result), @{$others}, '--plot', "$folder/hostile.svg");
		my @texts = $job->{status} == 0 ? slurp_file("$folder/hostile.svg") =~ />([^<]*90[^<]*)</g : ();

		is_deeply([ $job->{err}, (grep { /\Q$escaped\E/ } @texts) >= 2 - @{$others}, grep { /[>\x80-\xff]|&(?!\w+;)/ } @texts ],
			[ q{}, 1 ], "$file is drawn with hostile text" . (@{$others} ? ', beside another' : q{}));
	}
}

like(report(slurp_file('t/fixtures/1.3/sharing.json'))->{out}, qr/ 1 false move: .* 0[.]69 false moves: /s, 'one move is not moves');

like(report('{"format": "spinbench", "format_version": 1, "sections": [], "patch": {"Base": "b"}, "not_measured": "Why."}')->{out},
	qr/\ANothing was measured[.] Why[.]\nBase: b\n\z/, 'a patch that gave nothing to measure');

like(report(edited(sub { $_[0]{sections}[0]{rows}[1]{warnings} = ['waits_cut'] }), '--full')->{out},
	qr/baseline .* at least 1[.]2ms\n.* candidate .* at least 47us/, 'a worst wait that was cut is a lower bound');

# Limits far above what these need, and far below what they once took.
sub report_within_limits
{
	my (@files) = @_;
	my $memory = $ENV{CLIENT_CFLAGS} ? q{} : '-v 300000';    # a sanitizer maps terabytes
	return run_command('bash', '-c', qq{ulimit -t 8 $memory && exec spinbench report "\$@"}, 'bash', @files);
}

write_files($folder,
	'equal.json' => edited(sub { @{ $_[0]{sections}[0]{rows} } = ($_[0]{sections}[0]{rows}[0]) x 4000 }),
	'zeros.json' => '[' . '0,' x 8_000_000 . '0]',
	'hollow.json' => '{"sections": [{"rows": [' . '{},' x 5_000_000 . '{}]}]}');
like(report_within_limits(("$folder/equal.json") x 2)->{out}, qr/#4000 +1 .* [?] .* [?]/, 'thousands of equal rows');
like(report_within_limits("$folder/zeros.json")->{err}, qr/not a spinbench result/, 'millions of numbers');
like(report_within_limits("$folder/hollow.json")->{err}, qr/no number for "workers"/, 'millions of empty rows');

is(run_command('bash', '-c', 'ulimit -v 60000 && yes | head -c 200000000 | spinbench report -')->{status}, 255, 'a lack of memory is no verdict')
  unless $ENV{CLIENT_CFLAGS};

my $other = edited(sub { $_[0]{label} = 'elsewhere'; $_[0]{environment}{kernel} = 'Linux 9.9'; $_[0]{sections}[0]{rows}[0]{change_pct} = 42 });
my $text = report($other, ('t/fixtures/1.0/compare.json') x 5, 't/fixtures/1.0/sweep.json', '--full', '--plot', "$folder/all.svg")->{out};
like($text, qr/A: .*Label: elsewhere.*Differences\n  kernel\n    A: Linux 9[.]9/s, 'side by side: the environments');
like($text, qr/handoff +1 +[+]42\S+ +[?] +[-+]\d/, 'side by side: a column each');
like($text, qr/spinbench compare s_lock handoff/, 'side by side: each command, with its margin and settings');
like($text =~ s/\s+/ /gr, qr/measured apart/, 'side by side: no pretence');
like($text, qr/^A: s_lock -> handoff.*880ns.*752ns/ms, 'side by side: the waits');
unlike($text, qr/^.{79}/m, 'side by side: cut to fit a mail');
like(slurp_file("$folder/all.svg"), qr/elsewhere/, 'side by side: one plot');

$other = edited(sub { $_->{workload}{hold_ns} = 999 for @{ $_[0]{sections}[0]{rows} } });
is(scalar(() = report($other, 't/fixtures/1.0/compare.json')->{out} =~ /^  s_lock -> handoff +1 /mg), 2, 'different workloads get different lines');

# Any script may have saved a file again, with its keys sorted and its whole numbers as fractions.
for my $file (glob 't/fixtures/*/*.json')
{
	my $again = $json->encode($json->decode(slurp_file($file))) =~ s/("(?:hold_ns|workers|seed|format_version)":\d+)(?=[,}])/$1.0/gr;
	is(report($again, '--full')->{out}, report(slurp_file($file), '--full')->{out}, "$file reads the same when saved again");
}

# Each row has a name and a meaning of its own, a warning, and a verdict that the answers must speak of.
my $twenty = $json->decode(slurp_file('t/fixtures/1.1/patch.json'));
my $pattern = $twenty->{sections}[0];
$twenty->{sections} = [];
for my $number (1 .. 20)
{
	my %row = (%{ $pattern->{rows}[0] }, verdict => (qw(faster slower same undecided))[ $number % 4 ], warnings => [ (qw(steal unfair short_run))[ $number % 3 ] ]);
	push @{ $twenty->{sections} }, { %{$pattern}, name => "row_$number", stands_for => "meaning $number", rows => [ \%row ] };
}
for my $others ([], [ ("$folder/result.json") x 2 ])
{
	$text = report($json->encode($twenty), @{$others})->{out};
	is(scalar(() = $text =~ /^  row_\d+ +\d/mg), 20, 'a report of 20 rows has a line for each');
	is(scalar(() = $text =~ /^  row_\d+: meaning/mg), 20, 'and says what each stands for, in ' . (1 + @{$others}) . ' column(s)');
	like($text, qr/only 2\s+CPUs/, 'and that the machine was small');
}

for my $case ([ 1, -2.5, 123, 1 ], [ 1, -2.5, 124, 0 ], [ 1, -20, 123, 0 ], [ 2, -2.5, 123, 0 ])
{
	my ($workers, $change, $instructions, $doubted) = @{$case};
	my %row = (
		%{ $pattern->{rows}[0] },
		workers => $workers, verdict => 'slower', change_pct => $change,
		baseline_instructions => 123, candidate_instructions => $instructions, baseline_atomics => 2, candidate_atomics => 2);

	$text = report($json->encode({ %{$twenty}, sections => [ +{ %{$pattern}, rows => [ \%row ] } ] }))->{out};
	is(scalar(() = $text =~ /compiler\s+arranged/g), $doubted, "$change% at $workers with 123>$instructions instructions");
}

my %counted = (%{ $pattern->{rows}[0] }, baseline_instructions => 123);
my @modes = map { +{ %{$pattern}, name => "mode_$_", rows => [ +{ %counted, candidate_instructions => $_ } ] } } 123, 131;
like(report($json->encode({ %{$twenty}, sections => \@modes }))->{out}, qr/^  mode_131 +instructions +123 +131$/m, 'rows that count alike only on the base are both shown');

for my $case ([ 32.95, 0.3, 0 ], [ 32.95, 0, 1 ], [ 33.85, 3, 1 ])
{
	my ($fences, $spread, $differs) = @{$case};
	my %row = (%counted, candidate_instructions => 123, baseline_fences => 32.83, candidate_fences => $fences,
		baseline_fences_spread => $spread, candidate_fences_spread => $spread);

	$text = report($json->encode({ %{$twenty}, sections => [ +{ %{$pattern}, rows => [ \%row ] } ] }))->{out};
	is(scalar(() = $text =~ /fences\s+in\s+place/g), $differs, "32.83>$fences fences that vary by $spread");
}

# What a reader of a mail must not meet.
for my $file (glob 't/fixtures/*/*.json')
{
	$text = report(slurp_file($file))->{out};
	is(scalar(() = $text =~ /^  row  /mg) < 2 ? q{} : $text, q{}, "$file: its table is in one piece");
	unlike($text, qr/\d>\d|max_wal_size|^.{79}/m, "$file: has no private notation, and no routine setting");
	is(scalar($text =~ /with\s+a\s+[*]/), scalar($text =~ /^  \w+[*] /m), "$file: explains a star only if it has one");
}
like(report(slurp_file('t/fixtures/1.1/survey.json'))->{out}, qr/Answers(?!.*The candidate)/s, q{a survey's answers name the locks});
like(report(slurp_file('t/fixtures/1.3/busy_lock.json'), '--full')->{out} =~ s/\s+/ /gr,
	qr/with 15 waiting, a withdrawal has \d+ instructions/, 'the staged busy lock of 1.3 still opens');

sub answers_for_holds
{
	my (@holds) = @_;
	my @spots = map { +{ kind => 'hold', times => 1, region => 'r', function => 'f', %{$_} } } @holds;
	my $section = { %{$pattern}, name => 'path', spots => \@spots, rows => [ +{ %counted, candidate_instructions => 128, verdict => 'same' } ] };

	return report($json->encode({ %{$twenty}, sections => [$section] }))->{out} =~ s/\s+/ /gr;
}
my %header = (lock => 'header lock', side => 0, instructions => 24);
like(answers_for_holds(\%header, { %header, side => 1, instructions => 91, lwlocks_taken => 1 }),
	qr/Answers - In path, f now takes an LWLock while it holds .* - In path, f holds a buffer's header lock for 91 instructions in place of 24[.] - An operation/,
	'the answers begin with the largest change');
like(answers_for_holds({ %header, lock => 'spinlock', name => 'Shared->mutex' }),
	qr/Answers - A lock is gone: in path, f no longer takes the spinlock Shared->mutex/, 'such as a spinlock that is gone');

for my $case ([ 0, 1 ], [ 1, 0 ])
{
	my %row = (%counted, candidate_instructions => 123, baseline_lines_moved => 17, candidate_lines_moved => 16,
		baseline_lines_moved_spread => 0, candidate_lines_moved_spread => 0, baseline_draws_lots => 0, candidate_draws_lots => $case->[0]);

	$text = report($json->encode({ %{$twenty}, sections => [ +{ %{$pattern}, rows => [ \%row ] } ] }))->{out};
	is(scalar(() = $text =~ /16\s+cache\s+lines/g), $case->[1], "fewer lines are no finding if they come by luck: $case->[0]");
}

for my $case ([ -40, -25, qr/falls by 25% to 40% on 96 CPUs[.] (?!At 96)/ ], [ -8, 5, qr/between -8% and [+]5% on 96 CPUs[.] At 96, the runs disagree/ ])
{
	my %row = (workers => 96, simulated_cpus => 96, simulated_low_pct => $case->[0], simulated_high_pct => $case->[1],
		map { ("${_}_simulated_low_ops" => 1e6, "${_}_simulated_high_ops" => 2e6) } qw(baseline candidate));
	my $same = { %{$pattern}, rows => [ +{ %{ $pattern->{rows}[0] }, verdict => 'same' } ] };
	my $job = report($json->encode({ %{$twenty}, sections => [ $same, { type => 'simulated', name => 'path', rows => [ \%row ] } ] }), '--fail-if-slower');

	like($job->{out} =~ s/\s+/ /gr, $case->[2], "a simulated change of $case->[0]% to $case->[1]% is a range");
	is("$job->{status} " . ($job->{out} =~ /faster|slower/ ? 'verdict' : 'none'), '0 none', 'and never a verdict');
}

for my $case ([ 'Pool[7].state', 'Pool[9].state', 64, 97 ], [ undef, undef, 0, 97 ], [ 'Pool[7].state', 'Pool[7].tag', 8, 0 ])
{
	my ($before, $after, $offset, $share) = @{$case};
	my %row = (workers => 96, simulated_cpus => 96, simulated_low_pct => -30, simulated_high_pct => -20,
		map { ("${_}_simulated_low_ops" => 1e6, "${_}_simulated_high_ops" => 2e6) } qw(baseline candidate));
	my %delay = (kind => 'delay', region => 'pool', simulated_cpus => 96);
	my @spots = (
		{ %delay, side => 0, name => $before, offset => 0, function => 'old', time_pct => 97 },
		{ %delay, side => 1, name => $after, offset => $offset, function => 'new', time_pct => 98 });

	$text = report($json->encode({ %{$twenty}, sections => [ { type => 'simulated', name => 'path', spots => \@spots, rows => [ \%row ] } ] }))->{out};
	like($text =~ s/\s+/ /gr, qr/98% of their time .* against $share% without it/, "a bottleneck is its field, whichever function uses it: offset $offset");
}

my %profiled = (
	%{ $pattern->{rows}[0] },
	baseline_symbols => { busy => 40, edited => 1, new_callee => 0, sure => 2 },
	candidate_symbols => { busy => 41, edited => 1, new_callee => 8, sure => 4 },
	symbol_margins => { busy => 9, edited => 1, new_callee => 9, sure => 1 });
my %scripted = (
	%{$pattern},
	pgbench_command => ['--file=mine.sql'],
	pgbench_script => "-- a remark\r\n\\set id 1\r\n\r\nSELECT :id; -- another\r\n" . "SELECT 2;\r\n" x 18,
	rows => [ \%profiled ]);
$text = report($json->encode({ %{$twenty}, changed_functions => ['edited'], sections => [ \%scripted ] }))->{out};
like($text, qr/^  edited .*\n  sure .*\n  new_callee .*\n  busy /m, 'a profile leads with the patch, and then with the largest differences');
like($text, qr/script: \\set id 1\n +SELECT :id; -- another\n(?: +SELECT 2;\n){11} +[.]{3} and 7 more lines\n/, 'a script keeps its lines');

$twenty->{broken} = { side => 'v2', row => 'lw_short at 2 workers', what => 'the server crashed' };
$text = report($json->encode($twenty))->{out};
like($text, qr/\ABROKEN: v2 breaks.*\nRow: lw_short.*\nWhat happened: the server crashed/, 'a broken patch is called so first');
unlike($text, qr/faster/, 'and is never called faster');

done_testing();
