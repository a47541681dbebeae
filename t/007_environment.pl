# The readers behind spinlock_environment(), on made-up machines and this one.
use strict;
use warnings;

use Digest::SHA qw(sha256_hex);
use POSIX qw(sysconf _SC_PAGESIZE);
use PostgreSQL::Test::Utils qw(slurp_file);
use SpinTest qw(start_node query write_files);
use Test::More;

my $node = start_node('environment');
my $cpu = 'sys/devices/system/cpu';
my $clock = 'sys/devices/system/clocksource/clocksource0';

sub facts
{
	my ($root) = @_;
	return map { split /[|]/, $_, 2 } split /\n/, query(
		$node, qq{SET test_spinlock_contention.system_root = '$root';
		SELECT name, coalesce(value, 'NULL') FROM spinlock_environment()});
}

sub machine_reads_as
{
	my ($name, $files, %expected) = @_;
	my %facts = facts(write_files(PostgreSQL::Test::Utils::tempdir(), %{$files}));

	is_deeply({ %facts{ keys %expected } }, \%expected, $name);
	return unlike(join(q{ }, values %facts), qr/secret/, "$name: no host or user name");
}

sub siblings
{
	my (@lists) = @_;
	return ("$cpu/online" => "0-$#lists\n",
		map { ("$cpu/cpu$_/topology/thread_siblings_list" => "$lists[$_]\n") } 0 .. $#lists);
}

machine_reads_as(
	'an x86 server',
	{
		siblings('0,2', '1,3', '0,2', '1,3'),
		'proc/cpuinfo' => "processor\t: 0\ncpu family\t: 6\nmodel\t\t: 143\nmodel name\t: Xeon 8488C\nflags\t\t: fpu sse2\n",
		'proc/cmdline' => "root=/dev/secret nopreempt=x\n",
		'proc/meminfo' => "MemTotal: 1 kB\nHugePages_Total:     512\nHugepagesize:       2048 kB\n",
		'proc/self/cgroup' => "0::/user.slice/secret\n",
		'sys/kernel/debug/sched/preempt' => "none (voluntary) full\n",
		'sys/kernel/mm/transparent_hugepage/shmem_enabled' => "always [advise] never\n",
		'sys/devices/system/node/node0/cpumap' => "5\n",
		'sys/devices/system/node/node1/cpumap' => "a\n",
		"$cpu/cpu0/cpufreq/scaling_governor" => "performance\n",
		"$clock/current_clocksource" => "tsc\n"
	},
	cpu_model => 'Xeon 8488C', cores => 2, threads_per_core => 2, numa_nodes => 2, hypervisor => 'none',
	governor => 'performance', preemption => 'voluntary', huge_pages_reserved => 512, huge_page_kb => 2048,
	shmem_thp => 'advise', clock_source => 'tsc', cpu_quota => 'none');

machine_reads_as(
	'an Arm server',
	{
		siblings(0 .. 2),
		'proc/cpuinfo' => "processor\t: 0\nFeatures\t: fp atomics\nCPU implementer\t: 0x41\nCPU part\t: 0xd40\n",
		'proc/cmdline' => "hostname=secret preempt=lazy quiet\n"
	},
	cpu_model => 'Arm implementer 0x41 part 0xd40', cores => 3, threads_per_core => 1, hypervisor => 'NULL', preemption => 'lazy (unconfirmed)');

for my $case (
	[ 'lazy (as built)', 'boot/config-7.0' => "CONFIG_PREEMPT_BUILD=y\n# CONFIG_PREEMPT is not set\nCONFIG_PREEMPT_LAZY=y\n" ],
	[ 'full (as built)', 'lib/modules/7.0/config' => "CONFIG_PREEMPT=y\n# CONFIG_PREEMPT_LAZY is not set\n" ],
	['full or lazy'])
{
	my ($mode, %files) = @{$case};
	machine_reads_as(
		"a kernel whose preemption is $mode",
		{ siblings(0), 'proc/sys/kernel/version' => "#1 SMP PREEMPT Mon\n", 'proc/sys/kernel/osrelease' => "7.0\n", %files },
		preemption => $mode);
}

machine_reads_as(
	'a POWER partition',
	{
		siblings(('0-3') x 4, ('4-7') x 4),
		'proc/cpuinfo' => "processor\t: 0\ncpu\t\t: POWER9 (architected)\n\nplatform\t: pSeries\nmachine\t\t: secret\n",
		'proc/sys/kernel/version' => "#1 SMP PREEMPT_RT secret\@secret\n",
		'sys/devices/system/node/node0/cpulist' => "0-3\n",
		'sys/devices/system/node/node8/cpulist' => "4-7\n",
		'sys/devices/system/node/node255/cpulist' => "\n"
	},
	cpu_model => 'POWER9 (architected)', cores => 2, threads_per_core => 4, numa_nodes => 2,
	hypervisor => 'pSeries', preemption => 'PREEMPT_RT');

for my $case (
	[ "Model Name\t\t: Loongson-3A5000\n", 'Loongson-3A5000' ],
	[ "system type\t: secret\ncpu model\t\t: Cavium Octeon III\n", 'Cavium Octeon III' ],
	[ "hart\t\t: 1\nisa\t\t: rv64imafdc\nuarch\t\t: sifive,u74-mc\n", 'sifive,u74-mc' ],
	[ "hart\t\t: 1\nisa\t\t: rv64imafdc\n", 'rv64imafdc' ],
	[ "cpu\t\t: UltraSparc T5 (Niagara5)\n", 'UltraSparc T5 (Niagara5)' ],
	[ "vendor_id : IBM/S390\nprocessor 0: version = FF,  identification = secret,  machine = 8561\n", 'IBM Z machine = 8561' ])
{
	machine_reads_as($case->[1], { 'proc/cpuinfo' => $case->[0] }, cpu_model => $case->[1]);
}

sub for_each_cpu
{
	my ($name, @contents) = @_;
	return map { ("$cpu/cpu$_/$name" => "$contents[$_]\n") } 0 .. $#contents;
}

machine_reads_as(
	'two kinds of Arm core',
	{
		siblings(0 .. 2), for_each_cpu('cpu_capacity', 400, 400, 1024),
		'proc/cpuinfo' => join q{}, map { "CPU implementer\t: 0x41\nCPU part\t: $_\n" } qw(0xd05 0xd05 0xd0b)
	},
	cpu_model => 'Arm implementer 0x41 part 0xd05 + Arm implementer 0x41 part 0xd0b (1 fast and 2 slow cores)',
	core_kinds => 2);

# Two sockets, of which the second has a cache for each core; one core is favoured and one is slow.
my %two_sockets = (
	siblings('0-1', '0-1', '2', '3', '4'),
	for_each_cpu('topology/core_siblings_list', ('0-2') x 3, ('3-4') x 2),
	for_each_cpu('cache/index0/level', (1) x 5),
	for_each_cpu('cache/index1/level', (3) x 5),
	for_each_cpu('cache/index1/shared_cpu_map', ('0,00000007') x 3, '08', '10'),
	for_each_cpu('cpu_capacity', (1024) x 5),
	for_each_cpu('cpufreq/cpuinfo_max_freq', 5200, 5200, 5000, 5000, 3900),
	'sys/devices/system/node/node8/cpulist' => "0-3\n");
machine_reads_as('two sockets', \%two_sockets, cores => 4, caches => 3, sockets => 2, core_kinds => 2, numa_nodes => 'NULL');

sub on_machine
{
	my ($files, $sql) = @_;
	my $root = write_files(PostgreSQL::Test::Utils::tempdir(), %{$files});
	return query($node, "SET test_spinlock_contention.system_root = '$root'; $sql");
}

is( on_machine(\%two_sockets, 'SELECT cpu, core, cache, socket, node, kind FROM spinlock_topology()'),
	"0|0|0|0|8|fast\n1|0|0|0|8|fast\n2|1|0|0|8|fast\n3|2|1|1|8|fast\n4|3|2|1||slow",
	'the topology, with NULL for what is unknown');
is(on_machine({ "$cpu/online" => "4095\n" }, 'SELECT * FROM spinlock_topology()'), '4095||||||f', 'a CPU that may not be used');

# All of this machine's CPUs are made to be fast but the first.
my @usable = split /\n/, query($node, 'SELECT cpu FROM spinlock_topology() WHERE usable');
my %one_slow = ("$cpu/online" => '0-' . ($usable[-1] + 1), for_each_cpu('cpu_capacity', map { $_ == $usable[0] ? 400 : 1024 } 0 .. $usable[-1] + 1));
is( on_machine(
		\%one_slow, qq{SELECT 'mixed_cores' = ANY (warnings) FROM unnest('{none,$usable[0]}'::text[]) pin,
		spinlock_run('none', 2, spinlock_workload(pin => pin), '1ms')}),
	(@usable > 1 ? 't' : 'f') . "\nf",
	'workers that may land on both kinds of core are warned of') if $^O eq 'linux';

my %container = (
	'proc/self/cgroup' => "5:cpuset:/\n3:cpu,cpuacct:/docker/secret\n",
	'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us' => "150000\n",
	'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us' => "100000\n",
	"$clock/available_clocksource" => "kvm-clock tsc\n");
machine_reads_as('a v1 container', \%container, cpu_quota => '1.5', usable_cpus => 1, hypervisor => 'kvm');
machine_reads_as(
	'a v2 container',
	{
		'proc/self/cgroup' => "0::/a/b\n",
		'sys/fs/cgroup/a/b/cpu.max' => "max 100000\n",
		'sys/fs/cgroup/a/cpu.max' => "50000 100000\n",
		'sys/fs/cgroup/cpu.max' => "800000 100000\n"
	},
	cpu_quota => '0.5', usable_cpus => 1);

my $root = write_files(PostgreSQL::Test::Utils::tempdir(), %container);
is( query(
		$node, qq{SET test_spinlock_contention.system_root = '$root';
		SELECT workers FROM spinlock_run(duration => '1ms'); SELECT array_agg(workers) FROM spinlock_worker_counts()}),
	"1\n{1,2}",
	'a quota bounds the default worker counts');

machine_reads_as(
	'garbage',
	{ 'proc/cpuinfo' => "model name\t: \xff\x00\n", "$cpu/online" => "7-\n", 'proc/meminfo' => 'HugePages_Total: ' . '9' x 9000 },
	cpu_model => '??', cores => 'NULL', huge_pages_reserved => 'NULL');
machine_reads_as('nothing to read', {},
	map { ($_ => 'NULL') } qw(cpu_model cores numa_nodes hypervisor governor cpu_quota preemption clock_source lock_page_size));

my $everywhere = "00000000-ffffffffffffffff rw-s 0 00:00 0\nRss: 4096 kB\n";
machine_reads_as('huge pages', { 'proc/self/smaps' => "${everywhere}KernelPageSize: 2048 kB\n" }, lock_page_size => 2_097_152);
machine_reads_as('some transparent huge pages',
	{ 'proc/self/smaps' => "${everywhere}KernelPageSize: 4 kB\nShmemPmdMapped: 2048 kB\n" }, lock_page_size => 'NULL');

my %facts = facts(q{});
my $header = query($node, q{SELECT setting FROM pg_config WHERE name = 'INCLUDEDIR-SERVER'}) . '/storage/s_lock.h';
my ($binary) = slurp_file($node->data_dir . '/postmaster.opts') =~ /^(\S+)/;
is($facts{s_lock_h_hash}, substr(sha256_hex(slurp_file($header)), 0, 16), 'the hash of s_lock.h');
is($facts{spin_h_hash}, substr(sha256_hex(slurp_file($header =~ s/s_lock[.]h/spin.h/r)), 0, 16), 'the hash of spin.h');
is($facts{server_hash}, substr(sha256_hex(slurp_file($binary)), 0, 16), 'the hash of the server');

# A header from outside the project may be beyond our reach.
my $custom = $ENV{CUSTOM_LOCK};
my $custom_hash = !$custom ? 'NULL' : -r $custom ? substr(sha256_hex(slurp_file($custom)), 0, 16) : '[0-9a-f]{16}';
like($facts{custom_lock_hash}, qr/^$custom_hash$/, 'the hash of a custom lock, if there is one');
is(query($node, q{SELECT page_size FROM spinlock_run(duration => '1ms')}),
	$^O eq 'linux' ? sysconf(_SC_PAGESIZE) : q{}, q{the lock's page size});

done_testing();
