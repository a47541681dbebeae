/*
 * figure_list.h
 *	  The figures of one side.  A name is that of the SQL column, of the key in
 *	  a result file and of the CSV column; a comparison puts "baseline_" or
 *	  "candidate_" in front of it.
 *
 * FIGURE(name, FigureUnit, where it appears, its heading in a text report)
 */
FIGURE(ops_per_sec, COUNT, FIRST_OF_ONE | IN_RUN | IN_SWEEP, "ops/s")
FIGURE(low, COUNT, FIRST_OF_ONE | IN_SWEEP, "low")
FIGURE(high, COUNT, FIRST_OF_ONE | IN_SWEEP, "high")
FIGURE(best, COUNT, FIRST_OF_ONE, NULL)
FIGURE(stddev, COUNT, FIRST_OF_ONE, NULL)
FIGURE(contended_pct, PERCENT, FIRST_OF_ONE | OF_EACH | IN_RUN | IN_SWEEP, "contended")
FIGURE(sleeps, COUNT, FIRST_OF_ONE | IN_RUN, "sleeps")
FIGURE(sleeps_per_sec, COUNT, OF_ONE | OF_EACH | IN_COSTS, "sleeps/s")
FIGURE(fairness, INDEX, FIRST_OF_ONE | FIRST_OF_EACH | IN_RUN | IN_SWEEP | IN_COSTS, "fairness")
FIGURE(cpu_ns_per_op, NANOSECONDS, FIRST_OF_ONE | OF_EACH | IN_RUN | IN_COSTS, "cpu/op")
FIGURE(context_switches, COUNT, FIRST_OF_ONE, NULL)
FIGURE(page_faults, COUNT, FIRST_OF_ONE, NULL)
FIGURE(wait_p50_ns, NANOSECONDS, FIRST_OF_ONE | OF_EACH | IN_WAITS, "wait p50")
FIGURE(wait_p99_ns, NANOSECONDS, FIRST_OF_ONE | OF_EACH | IN_WAITS, "p99")
FIGURE(wait_p999_ns, NANOSECONDS, FIRST_OF_ONE | FIRST_OF_EACH | IN_WAITS | IN_TAILS, "wait p99.9")
FIGURE(wait_max_ns, WORST_WAIT, FIRST_OF_ONE | FIRST_OF_EACH | IN_WAITS | IN_TAILS, "worst wait")
FIGURE(latency_p50_ns, NANOSECONDS, OF_EACH | NEWEST_OF_ONE | IN_LATENCIES, "latency p50")
FIGURE(latency_p99_ns, NANOSECONDS, OF_EACH | NEWEST_OF_ONE | IN_LATENCIES, "latency p99")
FIGURE(failed_pct, PERCENT, OF_EACH | IN_LATENCIES, "failed")
FIGURE(elapsed_ms, COUNT, OF_ONE, NULL)
FIGURE(acquisitions, COUNT, OF_ONE, NULL)
FIGURE(ns_per_op, NANOSECONDS, OF_ONE, NULL)
FIGURE(page_size, COUNT, OF_EACH, NULL)
FIGURE(lock_node, COUNT, OF_ONE | OF_EACH, NULL)
FIGURE(instructions, EXACT, NEWEST_OF_EACH | IN_COUNTS, NULL)
FIGURE(atomics, EXACT, NEWEST_OF_EACH | IN_COUNTS, NULL)
FIGURE(instructions_spread, EXACT, NEWEST_OF_EACH | IN_COUNTS, NULL)
FIGURE(atomics_spread, EXACT, NEWEST_OF_EACH | IN_COUNTS, NULL)
