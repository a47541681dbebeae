/*
 * cpu_features.h
 *	  Optional instructions, asked of the running system.
 */
#ifndef PLATFORM_CPU_FEATURES_H
#define PLATFORM_CPU_FEATURES_H

#if defined(__aarch64__) && defined(__linux__)

#include <sys/auxv.h>

/* The bits are kernel ABI; older C libraries lack their names. */
#define cpu_has_lse() ((getauxval(AT_HWCAP) & (1UL << 8)) != 0)
#define cpu_has_sb() ((getauxval(AT_HWCAP) & (1UL << 29)) != 0)

#elif defined(__aarch64__) && defined(__APPLE__)

#include <sys/sysctl.h>

static inline bool
cpu_has_feature(const char *name)
{
	int present = 0;
	size_t size = sizeof(present);

	return sysctlbyname(name, &present, &size, NULL, 0) == 0 && present;
}

#define cpu_has_lse() cpu_has_feature("hw.optional.arm.FEAT_LSE")
#define cpu_has_sb() cpu_has_feature("hw.optional.arm.FEAT_SB")

#else

#define cpu_has_lse() false
#define cpu_has_sb() false

#endif

#endif /* PLATFORM_CPU_FEATURES_H */
