# Reads the machine code for what no run can show: that each lock has its
# barriers, that each delay is its instruction, and that the timed loop is lean.
# .ci/cross.py sets CC, OBJDUMP, SERVER_HEADERS and BUILD, a built tree.
use strict;
use warnings;

use File::Temp qw(tempdir);
use Test::More;

my $folder = tempdir(CLEANUP => 1);
chdir $ENV{BUILD} or die "BUILD: $!\n";

sub output_of
{
	my (@command) = @_;
	open my $pipe, q{-|}, @command or die "$command[0]: $!\n";
	my $text = do { local $/ = undef; <$pipe> };
	close $pipe or die "@command failed\n";
	return $text;
}

# Function name => its instructions, and the names of what it calls.
sub functions_in
{
	my ($object) = @_;
	return output_of($ENV{OBJDUMP}, qw(-dr --no-show-raw-insn), $object) =~ /^\w+ <(\w+)>:\n((?:.+\n)+)/mg;
}

my ($architecture) = output_of($ENV{CC}, '-dumpmachine') =~ /^(\w+)/;
my %rules = (
	x86_64 => {
		acquire => qr/\block\b|xchg +%\w+,\S*[(]/,
		builds => [ [] ],
		delays => { default => qr/\tpause/, pause => qr/\tpause/ },
		indirect => qr/\t(?:call|jmp) +[*]/
	},
	aarch64 => {
		acquire => qr/\t(?:lda(?:x|p)?r|(?:swp|cas|ldadd)al?)[bh]?\s|__aarch64_\w+_(?:acq|acq_rel|sync)\b|\tstxr\s.*\tdmb\s+ish\n/s,
		release => qr/\t(?:stlx?r|(?:swp|cas|ldadd)a?l)[bh]?\s|__aarch64_\w+_(?:rel|acq_rel|sync)\b/,
		builds => [ [], ['-mno-outline-atomics'], ['-march=armv8.1-a'] ],
		delays => { default => qr/\tisb/, isb => qr/\tisb/, yield => qr/\tyield/, sb => qr/\tsb\b/ },
		indirect => qr/\t(?:blr|br)\s/
	},

	# Here a barrier counts only after the load, or before the store.
	powerpc64le => {
		acquire => qr/\t(?:l[bw]arx|lwz)\s.*\t(?:isync|lwsync)\b/s,
		release => qr/\t(?:lwsync|hwsync|sync)\b.*\tst[bw](?:cx[.])?\s/s,
		builds => [ [] ],
		delays => { hmt_low => qr/\t(?:mr +r1,r1|cctpl)\b.*\tmr +r6,r6\b/s },
		indirect => qr/\tbctrl?\b/
	});
my $rule = $rules{$architecture} or BAIL_OUT("no rules for $architecture");

# The verbs of a lock that lack their ordering.  x86 orders plain loads and
# stores by itself, so there only the first attempt has anything to show.
sub unordered_verbs
{
	my ($header, @flags) = @_;

	output_of($ENV{CC}, qw(-O2 -D_GNU_SOURCE -I. -Isrc), "-I$ENV{SERVER_HEADERS}", qq{-DLOCK_HEADER="$header"}, @flags,
		'-c', 't/build/ordering_probe.c', '-o', "$folder/probe.o");
	my %code = functions_in("$folder/probe.o");
	my %in_server = (
		acquire => $code{probe_wait} =~ /\bLWLockAcquire\b/ ? 1 : 0,
		wait => $code{probe_wait} =~ /R_\w+\s+(?:s_lock|LWLockAcquire)\b/ ? 1 : 0,
		release => $code{probe_release} =~ /\bLWLockRelease\b/ ? 1 : 0);

	return join q{ },
	  grep { !$in_server{$_} && $code{"probe_$_"} !~ $rule->{ $_ eq 'release' ? 'release' : 'acquire' } }
	  $rule->{release} ? qw(acquire wait release) : 'acquire';
}

my $all_verbs = $rule->{release} ? 'acquire wait release' : 'acquire';
my @kinds = output_of('cat', 'src/locks/list.h') =~ /^LOCK_KIND[(](\w+)/mg;
cmp_ok(scalar @kinds, '>=', 20, 'there are kinds to read');

for my $flags (@{ $rule->{builds} })
{
	for my $header ((map { "src/locks/$_.h" } @kinds), glob 'examples/*.h')
	{
		my $is_lock = output_of('cat', $header) !~ /no_lock[.]h/;
		is(unordered_verbs($header, @{$flags}), $is_lock ? q{} : $all_verbs, "$architecture @{$flags}: $header");
	}

	# The check must fail on a lock with a barrier taken out.
	for my $order ($rule->{release} ? qw(acquire release) : ())
	{
		open my $file, '>', "$folder/weakened.h" or die "weakened.h: $!\n";
		print {$file} output_of('cat', 'src/locks/c11.h') =~ s/memory_order_$order/memory_order_relaxed/gr;
		close $file or die "weakened.h: $!\n";
		is(unordered_verbs("$folder/weakened.h", @{$flags}), $order eq 'acquire' ? 'acquire wait' : 'release',
			"$architecture @{$flags}: c11 without its $order is caught");
	}
}

my %spins = functions_in('src/locks/delays.o');
my %delays = %{ $rule->{delays} };
for my $delay (sort keys %delays)
{
	my @others = grep { $delays{$_} ne $delays{$delay} } keys %delays;
	like($spins{"spin_with_$delay"}, $delays{$delay}, "$architecture: $delay is its instruction");
	is_deeply([ grep { $spins{"spin_with_$_"} =~ $delays{$delay} } 'none', @others ], [], "$architecture: and no other delay has it");
}

# The masked add may differ from the server's CAS only in its loop.
sub hints_and_barriers
{
	my ($kind) = @_;
	my %code = functions_in("src/locks/$kind.loop.o");
	return [ $code{plain_tight_loop} =~ /\t(?:hwsync|sync)\b.*?\tlwarx +\w+,0,\w+(,1|)\n.*?\t(isync|lwsync)\b/s ];
}

if ($architecture eq 'powerpc64le')
{
	is(scalar @{ hints_and_barriers('rw_cas') }, 2, q{the server's CAS is found});
	is_deeply(hints_and_barriers('rw_mask_add'), hints_and_barriers('rw_cas'), 'rw_mask_add has its hint bit and its barrier');
}

# lwlock's slow path is inline, having no fast path to keep it from.
for my $kind (grep { $_ ne 'lwlock' } @kinds)
{
	my %code = functions_in("src/locks/$kind.loop.o");
	my $forbidden = $kind eq 'handoff' ? $rule->{indirect} : qr/$rule->{indirect}|clock_gettime/;
	ok($code{plain_tight_loop} =~ /do_work/ && $code{plain_tight_loop} !~ $forbidden,
		"$architecture: ${kind}'s loop calls the shared work, and no pointer or clock");
}

done_testing();
