# Reads the machine code for what no run can show: that each delay is its
# instruction, and that the timed loop is lean.  t/system/cross.py sets CC, OBJDUMP
# and BUILD, a built tree.
use strict;
use warnings;

use Test::More;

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
	return output_of($ENV{OBJDUMP}, qw(-dr --no-show-raw-insn), $object) =~ /^\w+ <(\w+)(?:[.]constprop[.]0)?>:\n((?:.+\n)+)/mg;
}

my ($architecture) = output_of($ENV{CC}, '-dumpmachine') =~ /^(\w+)/;
my %rules = (
	x86_64 => {
		delays => { default => qr/\tpause/, pause => qr/\tpause/ },
		indirect => qr/\t(?:call|jmp) +[*]/
	},
	aarch64 => {
		delays => { default => qr/\tisb/, isb => qr/\tisb/, yield => qr/\tyield/, sb => qr/\tsb\b/ },
		indirect => qr/\t(?:blr|br)\s/
	},
	powerpc64le => {
		delays => { hmt_low => qr/\t(?:mr +r1,r1|cctpl)\b.*\tmr +r6,r6\b/s },
		indirect => qr/\tbctrl?\b/
	});
my $rule = $rules{$architecture} or BAIL_OUT("no rules for $architecture");

my @kinds = output_of('cat', 'src/locks/list.h') =~ /^LOCK_KIND[(](\w+)/mg;
cmp_ok(scalar @kinds, '>=', 20, 'there are kinds to read');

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
	next if $kind ne 's_lock';
	is(scalar(() = $code{slow_path} =~ /$rule->{indirect}|R_\w+\s+(?:clock_gettime|close_wait)/g), 1, "$architecture: a wait reads the clock once, and calls nothing else of ours");
}

done_testing();
