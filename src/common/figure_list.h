/*
 * figure_list.h
 *	  The figures of one side.  A name is that of the SQL column, of the key in
 *	  a result file and of the CSV column; a comparison puts "baseline_" or
 *	  "candidate_" in front of it.
 *
 * FIGURE(name, FigureUnit, where it appears, its heading in a text report)
 *
 * COUNT(name, its heading, the least change that is news, what it is) is for what the tracer
 * counts in one operation.  It stands for that figure, and for NAME_spread.
 */
/* clang-format off */
#define COUNT(name, heading, least, meaning) \
	FIGURE(name, EXACT, OF_EACH | IN_COUNTS, heading, least, meaning) \
	FIGURE(name##_spread, EXACT, OF_EACH | IN_COUNTS, NULL)

FIGURE(ops_per_sec, NUMBER, OF_ONE | IN_RUN | IN_SWEEP, "ops/s")
FIGURE(low, NUMBER, OF_ONE | IN_SWEEP, "low")
FIGURE(high, NUMBER, OF_ONE | IN_SWEEP, "high")
FIGURE(best, NUMBER, OF_ONE, NULL)
FIGURE(stddev, NUMBER, OF_ONE, NULL)
FIGURE(contended_pct, PERCENT, OF_ONE | OF_EACH | IN_RUN | IN_SWEEP, "contended")
FIGURE(sleeps, NUMBER, OF_ONE | IN_RUN, "sleeps")
FIGURE(sleeps_per_sec, NUMBER, OF_ONE | OF_EACH | IN_COSTS, "sleeps/s")
FIGURE(fairness, INDEX, OF_ONE | OF_EACH | IN_RUN | IN_SWEEP | IN_COSTS, "fairness")
FIGURE(cpu_ns_per_op, NANOSECONDS, OF_ONE | OF_EACH | IN_RUN | IN_COSTS, "cpu/op")
FIGURE(context_switches, NUMBER, OF_ONE, NULL)
FIGURE(page_faults, NUMBER, OF_ONE, NULL)
FIGURE(wait_p50_ns, NANOSECONDS, OF_ONE | OF_EACH | IN_WAITS, "wait p50")
FIGURE(wait_p99_ns, NANOSECONDS, OF_ONE | OF_EACH | IN_WAITS, "p99")
FIGURE(wait_p999_ns, NANOSECONDS, OF_ONE | OF_EACH | IN_WAITS | IN_TAILS, "wait p99.9")
FIGURE(wait_max_ns, WORST_WAIT, OF_ONE | OF_EACH | IN_WAITS | IN_TAILS, "worst wait")
FIGURE(latency_p50_ns, NANOSECONDS, OF_EACH | OF_ONE | IN_LATENCIES, "latency p50")
FIGURE(latency_p99_ns, NANOSECONDS, OF_EACH | OF_ONE | IN_LATENCIES, "latency p99")
FIGURE(failed_pct, PERCENT, OF_EACH | IN_LATENCIES, "failed")
FIGURE(elapsed_ms, NUMBER, OF_ONE, NULL)
FIGURE(acquisitions, NUMBER, OF_ONE, NULL)
FIGURE(ns_per_op, NANOSECONDS, OF_ONE, NULL)
FIGURE(page_size, NUMBER, OF_EACH, NULL)
FIGURE(lock_node, NUMBER, OF_ONE | OF_EACH, NULL)
COUNT(instructions, "instructions", 0.5, "instructions")
COUNT(atomics, "atomics", 0.05, "atomic instructions")
COUNT(fences, "fences", 0.05, "fences")
COUNT(lines_moved, "moved", 0.25, "cache lines from other CPUs")
COUNT(lines_false, "falsely shared", 0.25, "falsely shared lines")
COUNT(busiest_line_visits, "visits", 0.25, "visits to its busiest line")
FIGURE(library_instructions, EXACT, OF_EACH | IN_COUNTS, NULL)
FIGURE(draws_lots, EXACT, OF_EACH | IN_COUNTS, NULL)
FIGURE(simulated_low_ops, NUMBER, OF_EACH | IN_SIMULATION, NULL)
FIGURE(simulated_high_ops, NUMBER, OF_EACH | IN_SIMULATION, NULL)
FIGURE(simulated_failed_swaps, NUMBER, OF_EACH | IN_SIMULATION, "failed compare-and-swaps")
FIGURE(simulated_spins, NUMBER, OF_EACH | IN_SIMULATION, "spins")
FIGURE(simulated_sleeps, NUMBER, OF_EACH | IN_SIMULATION, "sleeps")

#undef COUNT
/* clang-format on */
