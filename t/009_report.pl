# spinbench report, which needs no server.  The fixtures were written by format
# version 1, and every later spinbench must read them.
use strict;
use warnings;

use Encode qw(encode);
use JSON::PP;
use PostgreSQL::Test::Utils qw(slurp_file);
use SpinTest qw(run_command write_files);
use Test::More;

my $folder = PostgreSQL::Test::Utils::tempdir();
my $original = slurp_file('t/fixtures/compare_v1.json');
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

for my $kind (qw(compare sweep pgbench))
{
	my ($saved, $text) = map { slurp_file("t/fixtures/${kind}_v1.$_") } qw(json txt);

	is(report($saved)->{out}, $text, "a saved $kind");
	is(report($json->encode($json->decode($saved)))->{out}, $text, "a saved $kind on one line, its keys sorted");
}

my %forms = (
	'BOM and CRLF' => "\xEF\xBB\xBF" . $original =~ s/\n/\r\n/gr,
	'UTF-16' => "\xFF\xFE" . encode('UTF-16LE', Encode::decode('UTF-8', $original)),
	'escapes and indentation' => JSON::PP->new->ascii->pretty->encode($json->decode($original)),
	'unknown keys' => edited(sub { $_[0]{new} = $_[0]{sections}[0]{rows}[0]{new} = { a => [1] } }));
for my $form (sort keys %forms)
{
	is(report($forms{$form})->{out}, slurp_file('t/fixtures/compare_v1.txt'), $form);
}

my @refusals = (
	[ q{}, 'it is empty' ],
	[ "Dear list,\n$original", 'not valid JSON at line 1' ],
	[ $original =~ s/"label":/"label"/r, 'not valid JSON at line 5' ],
	[ $original =~ s/\n}/,}/r, 'not valid JSON at line' ],
	[ '[1]', 'not a spinbench result' ],
	[ '[' x 100_000, 'nested more than 32' ],
	[ q{ } x (32 * 1024 * 1024 + 1), 'larger than 32 MB' ],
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

like(run_command(qw(spinbench report --fail-if-slower -- t/fixtures/sweep_v1.json))->{err},
	qr/needs results with verdicts/, 'no verdict is not a good one');
is(report(edited(sub { unshift @{ $_[0]{sections} }, { type => 'compare', rows => [] } }))->{out},
	slurp_file('t/fixtures/compare_v1.txt'), 'an empty section is passed over');

# A stand-in for gnuplot that hands the script back.
write_files($folder, 'bin/gnuplot' => "#!/bin/sh\nexec cat\n");
chmod 0755, "$folder/bin/gnuplot";
{
	local $ENV{PATH} = "$folder/bin:$ENV{PATH}";
	report(edited(sub { @{ $_[0]{sections}[0]{rows} } = reverse @{ $_[0]{sections}[0]{rows} }; $_[0]{complete} = JSON::PP::false }),
		't/fixtures/compare_v1.json', '--plot', "$folder/script.svg");
}
is(scalar(() = slurp_file("$folder/script.svg") =~ /series\d << END\n1 .*\n2 .*\nEND/g), 4, 'a plot keeps files apart, and workers in order');
like(slurp_file("$folder/script.svg"), qr/title 'INCOMPLETE/, 'and says if one was cut short');

my $other = edited(sub { $_[0]{label} = 'elsewhere'; $_[0]{environment}{kernel} = 'Linux 9.9'; $_[0]{sections}[0]{rows}[0]{change_pct} = 42 });
my $text = report($other, ('t/fixtures/compare_v1.json') x 5, 't/fixtures/sweep_v1.json', '--plot', "$folder/all.svg")->{out};
like($text, qr/A: elsewhere.*Differences\n  kernel\n    A: Linux 9[.]9/s, 'side by side: the environments');
like($text, qr/workers 1 +[+]42[.]0% \w+ .* [-+]\d/, 'side by side: a column each');
like($text, qr/spinbench compare s_lock handoff/, 'side by side: each command, with its margin and settings');
like($text, qr/not paired/, 'side by side: no pretence');
unlike($text, qr/^.{79}/m, 'side by side: cut to fit a mail');
like(slurp_file("$folder/all.svg"), qr/elsewhere/, 'side by side: one plot');

$other = edited(sub { $_->{workload}{hold_ns} = 999 for @{ $_[0]{sections}[0]{rows} } });
is(scalar(() = report($other, 't/fixtures/compare_v1.json')->{out} =~ /^s_lock -> /mg), 2, 'different workloads get different tables');

done_testing();
