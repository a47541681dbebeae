/*
 * aligned_signals.c
 *	  Preloaded into an emulated x86-64 server, so that its signal handlers work.
 *
 * QEMU 7.2 calls a handler with a stack that is 8 bytes off the alignment that the ABI
 * promises, and then faults on the first vector instruction that relies on it.  So every
 * handler is called through one that aligns the stack first.
 */
#include <dlfcn.h>
#include <signal.h>
#include <stddef.h>

typedef void Handler(int, siginfo_t *, void *);

static Handler *handlers[NSIG];

static __attribute__((force_align_arg_pointer)) void
call_aligned(int number, siginfo_t *info, void *context)
{
	handlers[number](number, info, context);

	/* A jump in place of the call would give the stack back as it came. */
	__asm__ volatile("" ::: "memory");
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int
sigaction(int number, const struct sigaction *wanted, struct sigaction *before)
{
	__typeof__(sigaction) *real = dlsym(RTLD_NEXT, "sigaction");
	Handler *earlier;
	struct sigaction ours;
	int status;

	if (number <= 0 || number >= NSIG)
		return real(number, wanted, before);
	earlier = handlers[number];
	if (wanted != NULL && wanted->sa_handler != SIG_DFL && wanted->sa_handler != SIG_IGN)
	{
		ours = *wanted;
		handlers[number] = wanted->sa_sigaction;
		ours.sa_sigaction = call_aligned;
		wanted = &ours;
	}
	status = real(number, wanted, before);
	if (status == 0 && before != NULL && before->sa_sigaction == call_aligned)
		before->sa_sigaction = earlier;
	return status;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
