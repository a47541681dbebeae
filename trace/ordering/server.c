/*
 * server.c
 *	  The probes of the server's own primitives.  This is linked with its s_lock.c and lwlock.c.
 */
#include "postgres.h"

#include "storage/proc.h"
#include "storage/spin.h"

#include "probe.h"

#define lock ((slock_t *) probe_shared)
#define flag ((pg_atomic_flag *) (probe_shared + 256))
#define lwlock ((LWLock *) (probe_shared + 512))
#define u32 ((pg_atomic_uint32 *) (probe_shared + 1024))
#define u64 ((pg_atomic_uint64 *) (probe_shared + 1280))

/* A waiter for an LWLock uses these. */
static PGPROC only_process;
static PROC_HDR all_processes;
static uint32 wait_event;
PGPROC *MyProc = &only_process;
PROC_HDR *ProcGlobal = &all_processes;
uint32 *my_wait_event_info = &wait_event;

#define PRIMITIVE(promise, name, ...) \
	PROBE( \
		promise, name, do { \
			long result = 0; \
			__VA_ARGS__; \
			probe_result = result; \
		} while (0))
#include "primitives.h"
#undef PRIMITIVE

/* clang-format off */
PROBE(full, pg_atomic_compare_exchange_u32__that_fails, probe_result = pg_atomic_compare_exchange_u32(u32, &(uint32){7}, 1))
PROBE(full, pg_atomic_compare_exchange_u64__that_fails, probe_result = pg_atomic_compare_exchange_u64(u64, &(uint64){7}, 1))
#ifdef HAS_pg_atomic_monotonic_advance_u64
PROBE(full, pg_atomic_monotonic_advance_u64__with_no_change, probe_result = pg_atomic_monotonic_advance_u64(u64, 0))
#endif
#ifdef TAS
PROBE(nothing, TAS_SPIN__on_a_busy_lock, probe_result = TAS_SPIN(lock))
#endif
PROBE(take, SpinLockAcquire__after_a_wait, SpinLockAcquire(lock))
PROBE(take, LWLockAcquire, LWLockAcquire(lwlock, LW_EXCLUSIVE))
PROBE(take, LWLockAcquire__in_shared_mode, LWLockAcquire(lwlock, LW_SHARED))
PROBE(take, LWLockAcquire__after_a_wait, LWLockAcquire(lwlock, LW_EXCLUSIVE))
PROBE(take, LWLockConditionalAcquire, LWLockConditionalAcquire(lwlock, LW_EXCLUSIVE))
PROBE(release, LWLockRelease, LWLockRelease(lwlock))
PROBE(release, LWLockRelease__in_shared_mode, LWLockRelease(lwlock))
PROBE(release, LWLockRelease__with_a_waiter, LWLockRelease(lwlock))
/* clang-format on */

/* The lock is held before and after. */
static void
hand_over(Probe *release, Probe *take)
{
	run_probe(release);
	run_probe(take);
}

static void
run_unless_for_a_lock(const char *promise, Probe *probe)
{
	pg_atomic_init_u32(u32, 0);
	pg_atomic_init_u64(u64, 0);
	if (strcmp(promise, "take") != 0 && strcmp(promise, "release") != 0)
		run_probe(probe);
}

/* The waits come last, as a patch may make one endless here. */
int
main(void)
{
#define PRIMITIVE(promise, name, ...) run_unless_for_a_lock(#promise, promise##__##name);
#include "primitives.h"
	run_probe(full__pg_atomic_compare_exchange_u32__that_fails);
	run_probe(full__pg_atomic_compare_exchange_u64__that_fails);
#ifdef HAS_pg_atomic_monotonic_advance_u64
	run_probe(full__pg_atomic_monotonic_advance_u64__with_no_change);
#endif

	pg_atomic_init_flag(flag);
	(void) pg_atomic_test_set_flag(flag);
	hand_over(release__pg_atomic_clear_flag, take__pg_atomic_test_set_flag);

	SpinLockInit(lock);
	SpinLockAcquire(lock);
	hand_over(release__SpinLockRelease, take__SpinLockAcquire);
#ifdef TAS
	hand_over(release__SpinLockRelease, take__TAS);
	hand_over(release__SpinLockRelease, take__TAS_SPIN);
	run_probe(nothing__TAS_SPIN__on_a_busy_lock);
#endif

	all_processes.allProcs = &only_process;
	LWLockInitialize(lwlock, LWTRANCHE_FIRST_USER_DEFINED - 1);
	LWLockAcquire(lwlock, LW_EXCLUSIVE);
	hand_over(release__LWLockRelease, take__LWLockAcquire__in_shared_mode);
	hand_over(release__LWLockRelease__in_shared_mode, take__LWLockAcquire);
#ifdef HAS_LWLockConditionalAcquire
	hand_over(release__LWLockRelease, take__LWLockConditionalAcquire);
#endif

	holders_release = release__SpinLockRelease;
	run_probe(take__SpinLockAcquire__after_a_wait);
	holders_release = release__LWLockRelease__with_a_waiter;
	run_probe(take__LWLockAcquire__after_a_wait);
	return 0;
}
