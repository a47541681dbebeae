# The scripts' set-up, against a stand-in for apt that records what it is asked.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use SpinTest qw(run_command write_files);
use Test::More;

my $folder = write_files(
	PostgreSQL::Test::Utils::tempdir(),
	'bin/sudo' => qq{#!/bin/sh\nexec "\$@"\n},
	'bin/apt-get' => <<'SCRIPT');
#!/bin/sh
case $* in
*--simulate*) echo "$PLAN" ;;
install*) echo "apt-get really runs: $*" ;;
esac
SCRIPT
chmod 0755, glob "$folder/bin/*";
local $ENV{PATH} = "$folder/bin:$ENV{PATH}";

sub install_with_plan
{
	my ($plan) = @_;
	local $ENV{PLAN} = $plan;
	return run_command('bash', '-c', 'set -euo pipefail; . tools/lib/all.sh; install_packages gcc');
}

like(install_with_plan("Inst cpp (12)\nInst libc6 [2.36-1] (2.36-2)\nInst gcc (12)")->{err},
	qr/installing: cpp, libc6 [(]upgrade[)], gcc\n.*really runs: .*--no-upgrade --no-remove gcc/s, 'all that will change is named first');
for my $change ('Inst postgresql-15 [15.18] (15.20)', 'Inst postgresql-common (248)', 'Remv postgresql-14 [14.1]')
{
	my $job = install_with_plan("Inst gcc (12)\n$change");

	like("$job->{status} $job->{err}", qr/^255 .*would change the PostgreSQL packages/s, "refused: $change");
	unlike($job->{err}, qr/really runs/, 'before anything is installed');
}

symlink $folder, "$folder/link" or die "symlink: $!\n";
local $ENV{SPINLOCK_CACHE} = "$folder/link";
like(run_command('bash', '-c', '. tools/lib/all.sh; make_cache')->{err}, qr/not a folder of yours/, 'a cache that another could have planted is refused');

done_testing();
