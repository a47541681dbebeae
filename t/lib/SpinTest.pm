# What the TAP tests share.  It uses only those parts of PostgreSQL's test
# modules that are the same in every version.
package SpinTest;

use strict;
use warnings;

use Exporter 'import';
use File::Basename qw(dirname);
use File::Path qw(make_path);
use IPC::Run;
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils qw(slurp_file);
use Test::More;
use Time::HiRes qw(sleep time);

our @EXPORT_OK = qw(
  start_node query start_command start_query is_running finish run_command eventually
  worker_pids await_workers backend_of process_states stop_holder kill_often
  worker_processes nothing_left no_crash write_files spinbench read_json $WORKERS $NAPPING $ONE_CPU $PROMPTLY);

our $WORKERS =
  q{FROM pg_stat_activity WHERE backend_type = 'test_spinlock_contention'};

# Workload fields with which a wait event shows who holds the lock.
our $NAPPING = q{stall => 'sleep', stall_every => 1, stall_us => 1000};

# A value for pin that puts all workers on one CPU, where that can be done.
our ($ONE_CPU) = $^O eq 'linux' ? slurp_file('/proc/self/status') =~ /Cpus_allowed_list:\s*(\d+)/ : ('none');

# Seconds.  What should take about one is told apart from a run of an hour.
our $PROMPTLY = 10;

my $PATIENCE = 120;
my %segments_at_start;

# Segments are files here, so that those left behind can be counted.
sub count_segments
{
	my ($node) = @_;
	return scalar(my @files = glob $node->data_dir . '/pg_dynshmem/*');
}

sub start_node
{
	my ($name, @settings) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init;
	$node->append_conf(
		'postgresql.conf',
		join "\n",
		'max_worker_processes = 24',
		'dynamic_shared_memory_type = mmap',
		'log_statement = none',
		'autovacuum = off',
		@settings);
	$node->start;
	query($node, 'CREATE EXTENSION test_spinlock_contention');
	$segments_at_start{$name} = count_segments($node);
	return $node;
}

sub query
{
	my ($node, $sql) = @_;
	return $node->safe_psql('postgres', $sql, timeout => $PATIENCE);
}

sub start_command
{
	my (@command) = @_;
	my $job = { out => q{}, err => q{} };

	$job->{harness} = IPC::Run::start(\@command, '<', \undef, '>',
		\$job->{out}, '2>', \$job->{err});
	return $job;
}

# Each statement is sent by itself, in one session named "background".
sub start_query
{
	my ($node, @statements) = @_;
	return start_command(
		qw(psql -X -q -A -t -v VERBOSITY=verbose -d),
		$node->connstr('postgres') . ' application_name=background',
		map { ('-c', $_) } @statements);
}

# Also collects the job's output.  IPC::Run dies if it is asked to pump a job
# that has ended, which can happen at any moment, so ask afterwards.
sub is_running
{
	my ($job) = @_;

	return 1 if eval { $job->{harness}->pump_nb };
	my $error = $@;
	die "could not read from a command: $error\n" if $error && $job->{harness}->pumpable;
	return 0;
}

# Returns the job, with its out, err and status; dies if it takes too long.
sub finish
{
	my ($job, $seconds) = @_;
	my $deadline = time + ($seconds // $PATIENCE);

	while (is_running($job))
	{
		if (time > $deadline)
		{
			$job->{harness}->kill_kill(grace => 1);
			die "a command did not end in time: $job->{err}\n";
		}
		sleep 0.003;
	}
	$job->{harness}->finish;
	my $status = $job->{harness}->full_result(0);
	$job->{status} = $status & 127 ? "signal $status" : $status >> 8;
	return $job;
}

sub run_command
{
	my (@command) = @_;
	return finish(start_command(@command));
}

sub spinbench
{
	my ($node, @arguments) = @_;
	return run_command('spinbench', '-d', $node->connstr('postgres'),
		@arguments);
}

sub read_json
{
	my ($path) = @_;
	return decode_json(slurp_file($path));
}

sub eventually
{
	my ($holds, $seconds) = @_;
	my $deadline = time + ($seconds // $PROMPTLY);

	until ($holds->())
	{
		return 0 if time > $deadline;
		sleep 0.01;
	}
	return 1;
}

sub worker_pids
{
	my ($node) = @_;
	return split /\n/, query($node, "SELECT pid $WORKERS");
}

# Returns their process IDs once there are so many.  With spinbench, wait for two
# or more: it tries the workload on one worker before it is ready to measure.
sub await_workers
{
	my ($node, $count) = @_;
	my @pids;

	eventually(sub { (@pids = worker_pids($node)) == $count })
	  or die "never saw $count workers\n";
	return @pids;
}

# The process ID of the one session from start_query that is running this.
sub backend_of
{
	my ($node, $text) = @_;
	my $pid;

	eventually(
		sub {
			$pid = query(
				$node, qq{SELECT pid FROM pg_stat_activity WHERE state = 'active'
				AND application_name = 'background' AND query LIKE '%$text%'});
		}) or die "no session is running $text\n";
	return $pid;
}

# A line for each of these that exists, as ps shows it.
sub process_states
{
	my (@pids) = @_;
	return run_command('ps', '-o', 'stat=', '-p', join q{,}, @pids)->{out};
}

# Before PostgreSQL 17 a stall looks like any other wait of ours.
sub is_stalled
{
	my ($node, $pid) = @_;
	return query($node, "SELECT wait_event FROM pg_stat_activity WHERE pid = $pid")
	  =~ /^(?:SpinlockContentionStall|Extension)$/;
}

# Stops whichever of these holds the lock under $NAPPING, and returns it.  A
# signal often lands between two holds, so look only once it has taken effect.
sub stop_holder
{
	my ($node, @pids) = @_;

	eventually(
		sub {
			push @pids, shift @pids;
			kill 'STOP', $pids[0];
			eventually(sub { process_states($pids[0]) =~ /T/ }) or die "$pids[0] did not stop\n";
			return 1 if is_stalled($node, $pids[0]);
			kill 'CONT', $pids[0];
			return 0;
		}) or die "found no holder\n";
	return $pids[0];
}

# More signals than s_lock() has sleeps.
sub kill_often
{
	my ($signal, $pid, $times) = @_;

	for (1 .. $times // 3000)
	{
		kill $signal, $pid or last;
		sleep 0.0003;
	}
	return;
}

# A brief call's workers are not in pg_stat_activity, but every worker has its name in its process title.
sub worker_processes
{
	my ($node) = @_;
	my ($postmaster) = slurp_file($node->data_dir . '/postmaster.pid') =~ /^(\d+)/;
	return grep { /^\s*$postmaster .*test_spinlock_contention/ } split /\n/, run_command(qw(ps -A -ww -o ppid= -o args=))->{out};
}

sub nothing_left
{
	my ($node, $after) = @_;
	return ok(eventually(sub { count_segments($node) == $segments_at_start{ $node->name } && !worker_processes($node) }),
		"no worker or segment is left after $after");
}

sub no_crash
{
	my ($node) = @_;
	return unlike(
		slurp_file($node->logfile),
		qr/PANIC|TRAP:|terminated by signal|runtime error|leak/,
		'the server never crashed');
}

# write_files(DIRECTORY, NAME => CONTENT, ...).  Each appears all at once.
sub write_files
{
	my ($root, %files) = @_;

	for my $name (keys %files)
	{
		make_path(dirname("$root/$name"));
		open my $file, '>:raw', "$root/$name.new" or die "$name: $!\n";
		print {$file} $files{$name};
		close $file or die "$name: $!\n";
		rename "$root/$name.new", "$root/$name" or die "$name: $!\n";
	}
	return $root;
}

1;
