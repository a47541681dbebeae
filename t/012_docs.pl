# The manual's SQL runs, and its lists are complete.
use strict;
use warnings;

use PostgreSQL::Test::Utils qw(slurp_file);
use SpinTest qw(start_node query start_query finish);
use Test::More;

my $node = start_node('docs', 'max_worker_processes = 80');
my $examples = 0;

query($node, 'CREATE ROLE alice');
for my $page ('README.md', glob 'docs/*.md')
{
	for my $sql (slurp_file($page) =~ /^```sql\n(.*?)^```/msg)
	{
		$sql =~ s/CREATE EXTENSION/CREATE EXTENSION IF NOT EXISTS/;
		my $job = finish(start_query($node, $sql));
		is($job->{status}, 0, "$page: " . ($sql =~ s/\n.*//sr)) or diag $job->{err};
		$examples++;
	}
	my $folder = $page =~ s{[^/]*$}{}r;
	is_deeply([ grep { !-e "$folder$_" } slurp_file($page) =~ /\]\((?!https?:)([^)#]+)/g ], [], "$page: its links lead somewhere");
}
cmp_ok($examples, '>=', 8, 'there are examples');

for my $list (
	[ 'locks', q{SELECT lock_kind FROM spinlock_kinds() UNION SELECT delay FROM spinlock_delays()} ],
	[ 'explaining', q{SELECT warning FROM spinlock_warnings() UNION SELECT name FROM spinlock_environment()} ],
	[   'sql', q{SELECT unnest(proargnames || proname::text) FROM pg_proc
		WHERE probin = 'test_spinlock_contention'}
	])
{
	my $text = slurp_file("docs/$list->[0].md");
	is_deeply([ grep { $text !~ /\b$_\b/ } split /\n/, query($node, $list->[1]) ], [], "docs/$list->[0].md leaves nothing out");
}

done_testing();
