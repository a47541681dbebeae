/*
 * staging.c
 *	  Stages a busy lock under the tracer, as steps in turn never meet one.
 *
 * One lap plays the whole scene, with a few waiters or with all that there can be:
 *
 * 1. The first worker makes the lock look held, by flipping the bits that an
 *	  acquisition was seen to flip.  Nobody really holds it, so nobody has to let go.
 * 2. Workers try to acquire it, one after another.  The tracer counts each up to
 *	  its first system call, which is its sleep, and holds it there.  The last of
 *	  these is the counted WAIT.
 * 3. The last worker tries too.  Once its first attempt has failed, the tracer flips
 *	  the bits back.  So it queues, finds the lock free, and takes itself off the
 *	  queue again: a WITHDRAWAL.
 * 4. It then RELEASEs the lock, with all the others still waiting, and lets them go on.
 */
#include "postgres.h"

#include "operations/tight.h"
#include "worker/turns.h"

#define FEW_WAITERS 2

typedef struct Scene
{
	const LockKind *kind;
	char *lock;
	char flips[MAX_LOCK_SIZE];
	int waiters;
	bool is_rehearsal;
} Scene;

static void
learn_flips(Scene *scene)
{
	memcpy(scene->flips, scene->lock, MAX_LOCK_SIZE);
	scene->kind->acquire(scene->lock, &running_contender.waiter);
	for (int i = 0; i < MAX_LOCK_SIZE; i++)
		scene->flips[i] = (char) (scene->flips[i] ^ scene->lock[i]);
	scene->kind->release(scene->lock, &running_contender.waiter);
}

static void
play(Scene *scene, void (*verb)(void *, LockWaiter *), StepPurpose purpose, bool is_counted)
{
	Mark mark = {
		MARK_STEP,
		purpose == STEP_WAIT ? my_rank : scene->waiters,
		address_for_tracer(verb),
		MAX_LOCK_SIZE,
		.purpose = purpose,
		.is_rehearsal = scene->is_rehearsal || !is_counted,
		.lock = address_for_tracer(scene->lock),
		.flips = address_for_tracer(scene->flips),
		.turn = address_for_tracer(&my.segment->turns.turn),
		.resume = address_for_tracer(&my.segment->turns.scenes_played),
	};

	scene->kind->set_spins(scene->kind->first_spins);
	send_mark(&mark);
	verb(scene->lock, &running_contender.waiter);
}

static void
play_scene(Scene *scene)
{
	await_turn(true);
	for (int i = 0; my_rank == 0 && i < MAX_LOCK_SIZE; i++)
		scene->lock[i] = (char) (scene->lock[i] ^ scene->flips[i]);
	if (my_rank < scene->waiters)
	{
		wake_next_in_line();
		play(scene, scene->kind->acquire, STEP_WAIT, my_rank == scene->waiters - 1);
		scene->kind->release(scene->lock, &running_contender.waiter);
	}
	else
	{
		if (my_rank == my.segment->workers - 1)
		{
			play(scene, scene->kind->acquire, STEP_WITHDRAWAL, true);
			play(scene, scene->kind->release, STEP_RELEASE, true);
			my.segment->turns.scenes_played++;
		}
		pass_turn();
	}
	idle_lap();
}

/* Only the server's own locks are staged.  In others, such as a ticket lock, no bits mean "held". */
void
stage_busy_lock(Participant *me)
{
	Scene scene = {me->side->lock.kind, common_memory(me)};
	int most = my.segment->workers - 1;

	if (most <= FEW_WAITERS || me->side->workload.shared_pct > 0 ||
		!(scene.kind->traits & (LOCK_WAITS_IN_S_LOCK | LOCK_WAITS_IN_LWLOCK)))
		return;
	running_waiter = &running_contender.waiter;
	await_turn(false);
	learn_flips(&scene);
	pass_turn();

	/* The first call of a function also looks its symbol up. */
	scene.waiters = most;
	scene.is_rehearsal = true;
	play_scene(&scene);
	scene.is_rehearsal = false;
	scene.waiters = FEW_WAITERS;
	play_scene(&scene);
	scene.waiters = most;
	play_scene(&scene);
}
