/*
 * cpu_model.c
 *	  The name of the machine's CPUs.  Each architecture words it differently.
 */
#include "c.h"

#if defined(__APPLE__) || defined(__FreeBSD__) || defined(__NetBSD__) || defined(__OpenBSD__)
#define HAVE_SYSCTL_MODEL
#include <sys/sysctl.h>
#endif

#include "platform/cpu_model.h"

#define CPUINFO "/proc/cpuinfo"

/* In order of preference: x86, LoongArch, MIPS, POWER and SPARC, RISC-V twice, m68k, SuperH. */
static const char *const model_keys[] = {"model name", "Model Name", "cpu model", "cpu",
										 "uarch",	   "isa",		 "CPU",		  "cpu type"};

/* Adds a name to the model unless it is there, with " + " between names. */
static void
add_name(char *model, const char *name)
{
	if (strstr(model, name) != NULL)
		return;
	if (*model != '\0')
		strlcat(model, " + ", SYSFILE_LINE);
	strlcat(model, name, SYSFILE_LINE);
}

static void
read_names(FILE *file, char *model)
{
	char first[SYSFILE_LINE];
	char second[SYSFILE_LINE];
	char name[SYSFILE_LINE];

	/* Arm's "model name", where there is one, gives only the architecture. */
	while (sysfile_next_field(file, "CPU implementer", first) &&
		   sysfile_next_field(file, "CPU part", second))
	{
		snprintf(name, sizeof(name), "Arm implementer %s part %s", first, second);
		add_name(model, name);
	}

	/* The rest of s390's line has the machine's serial number. */
	if (*model == '\0' && fseek(file, 0, SEEK_SET) == 0 &&
		sysfile_next_field(file, "processor 0", first) && strstr(first, "machine = ") != NULL)
		snprintf(model, SYSFILE_LINE, "IBM Z %.14s", strstr(first, "machine = "));

	for (size_t i = 0; *model == '\0' && i < lengthof(model_keys) && fseek(file, 0, SEEK_SET) == 0;
		 i++)
		while (sysfile_next_field(file, model_keys[i], name))
			add_name(model, name);
}

static void
ask_sysctl(char *model)
{
#ifdef HAVE_SYSCTL_MODEL
	size_t size = SYSFILE_LINE;

#ifdef __APPLE__
	/* Here HW_MODEL names the computer. */
	if (sysctlbyname("machdep.cpu.brand_string", model, &size, NULL, 0) != 0)
#else
	if (sysctl((int[]){CTL_HW, HW_MODEL}, 2, model, &size, NULL, 0) != 0)
#endif
		*model = '\0';
#endif
}

static int
cores_of_kind(const Topology *machine, int kind)
{
	CpuList cpus;
	int cores;

	cpus_in_place(machine, LEVEL_KIND, kind, &machine->online, &cpus);
	cores = count_places(machine, LEVEL_CORE, &cpus);
	return cores >= 0 ? cores : cpus.count;
}

const char *
cpu_model(const Topology *machine, char model[SYSFILE_LINE])
{
	FILE *file = sysfile_open(CPUINFO);

	*model = '\0';
	if (file != NULL)
	{
		read_names(file, model);
		fclose(file);
	}
	if (*model == '\0' && (system_root == NULL || *system_root == '\0'))
		ask_sysctl(model);
	if (*model == '\0')
		return NULL;
	if (cores_of_kind(machine, SLOW_CORE) > 0)
		snprintf(model + strlen(model), SYSFILE_LINE - strlen(model),
				 " (%d fast and %d slow cores)", cores_of_kind(machine, FAST_CORE),
				 cores_of_kind(machine, SLOW_CORE));
	return model;
}
