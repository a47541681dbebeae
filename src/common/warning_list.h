/*
 * warning_list.h
 *	  The warning codes, and what each tells the user.  A server passes them to
 *	  the client by position, so new ones go at the end.
 */
WARNING_CODE(
	uncontended,
	"The workers hardly met on the lock, so this says little about its wait loop; lower think_ns or add workers.")
WARNING_CODE(
	oversubscribed,
	"There were more processes than CPUs, so the scheduler is part of the result; use fewer workers unless that is the question.")
WARNING_CODE(
	starved,
	"A worker waited past starvation_limit and the others stood back for it, which lowered the rate; look at fairness and the waits.")
WARNING_CODE(
	unfair,
	"Some workers got far more turns than others (fairness below 0.9), so the rate alone flatters the lock; look at the waits.")
WARNING_CODE(throttled,
			 "A CPU quota paused the server during the run; lift the quota or use fewer workers.")
WARNING_CODE(
	steal,
	"The hypervisor took enough time from the CPUs in use to matter; repeat the run, or use a dedicated machine.")
WARNING_CODE(
	coarse_clock,
	"The clock is slow or coarse, so short waits are mismeasured; choose another clock source.")
WARNING_CODE(
	assert_build,
	"The server has assertions on, which slow its locks and queues; measure on a build without them.")
WARNING_CODE(
	header_mismatch,
	"The extension was built with other headers than the server's, so half of a patch may be missing; rebuild and reinstall it.")
WARNING_CODE(
	few_slots,
	"Worker slots cut the list of worker counts short, and effects often show only above it; raise max_worker_processes.")
WARNING_CODE(
	no_shared_mode,
	"A lock without a shared mode took its readers exclusively; use lwlock or an rw_ kind to measure sharing.")
WARNING_CODE(
	short_run,
	"The measured stretches were short beside the waits, stalls, queues or work in them, so a longer run may differ; raise the duration or time budget.")
WARNING_CODE(
	timing_cost,
	"Sampling waits reads the clock twice in every acquisition of this lock, which lowers its rate; compare rates without sample_waits.")
WARNING_CODE(
	unused_field,
	"A workload field was set to no effect: stall_every needs a stall, stall_us a sleep stall, think_jitter_pct a think time, and queue_size and message a ring.")
WARNING_CODE(
	miscalibrated,
	"The given loops_per_us is far from this machine's, so hold_ns and think_ns are not real nanoseconds; leave it out to have it measured.")
WARNING_CODE(
	busy_machine,
	"Workers that were ready to run lost their CPU to other processes, which lowers rates and hides contention; stop the other load and repeat.")
WARNING_CODE(
	waits_cut,
	"The longest waits were cut off where a measured stretch ended, so they last at least as long as shown; a single long run shows them whole.")
WARNING_CODE(
	overlap,
	"One server's turn often ran into the other's, so they disturbed each other; raise the duration or time budget, or use fewer workers.")
WARNING_CODE(
	failed_transactions,
	"Over 0.1% of pgbench's transactions failed, and only the others are counted; check the script and the isolation level.")
WARNING_CODE(
	different_data,
	"The two servers' pgbench tables have different scales, so the data is compared too; run pgbench -i with one scale on both.")
WARNING_CODE(
	same_binary,
	"Both sides run the same server binary; if one should be patched, check which was installed and started.")
WARNING_CODE(
	one_layout,
	"The interval leaves out the server's code layout, which alone can move a result, so a change that may be under 3% stays undecided; give each instance a build that was linked in another order.")
WARNING_CODE(
	one_instance,
	"With one instance on each side, a verdict is about these two processes and not about their builds, and a change that may be under 3% stays undecided, as identical servers differ by that much; tools/ab uses several.")
WARNING_CODE(
	mixed_cores,
	"The workers ran on fast and on slow cores, which shapes rates and fairness; pin them to one kind, as spinlock_topology() lists them.")
WARNING_CODE(
	misplaced_lock,
	"The lock could not be put, or be seen to be, on its NUMA node; allow mbind() in the container and set min_dynamic_shared_memory to 0.")
WARNING_CODE(
	unoptimized_build,
	"The server or the extension was compiled without optimization, which slows its locks; build with -O2.")
WARNING_CODE(
	unproven,
	"The server's counters do not show that this path did what its name says; a patch may rightly cause that, and otherwise see the proof in spinlock_paths().")
WARNING_CODE(
	step_warns,
	"The repeated statement draws a warning from the server each time, so it may not do what you meant, and the time includes logging that; the warning was shown when the file was loaded.")
WARNING_CODE(
	no_progress,
	"In some round a side finished no transaction, which was counted as half of one; the side stalls, or its transactions need a longer duration.")
