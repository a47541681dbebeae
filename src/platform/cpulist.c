/*
 * cpulist.c
 *	  Ordered lists of CPU numbers, written as in "0,2-5".
 */
#include "c.h"

#include "platform/cpulist.h"
#include "platform/sysfile.h"

/* Consumes a number and the spaces round it; -1 if there is none in range. */
static int
take_cpu(const char **cursor)
{
	const char *text = *cursor + strspn(*cursor, " ");
	int64 cpu = leading_number(text);

	text += strspn(text, "0123456789");
	*cursor = text + strspn(text, " ");
	return cpu < MAX_CPUS ? (int) cpu : -1;
}

/* Keeps the order and any repeats.  False if malformed, empty or too long. */
bool
cpulist_parse(const char *text, CpuList *list)
{
	list->count = 0;
	for (;;)
	{
		int first = take_cpu(&text);
		int last = first;

		if (*text == '-')
		{
			text++;
			last = take_cpu(&text);
		}
		if (first < 0 || last < first || last - first >= MAX_CPUS - list->count)
			return false;
		for (int cpu = first; cpu <= last; cpu++)
			list->cpus[list->count++] = (int16) cpu;
		if (*text != ',')
			return *text == '\0';
		text++;
	}
}

/* From the kernel's hexadecimal masks, such as "ff,00000f00".  False if malformed or empty. */
bool
cpulist_parse_mask(const char *text, CpuList *list)
{
	static const char digits[] = "0123456789abcdef";
	int cpu = 0;

	list->count = 0;
	for (size_t i = strlen(text); i-- > 0;)
	{
		const char *digit = strchr(digits, text[i]);

		if (digit == NULL && text[i] != ',')
			return false;
		for (int bit = 0; digit != NULL && bit < 4 && cpu < MAX_CPUS; bit++, cpu++)
			if ((digit - digits) >> bit & 1)
				list->cpus[list->count++] = (int16) cpu;
	}
	return list->count > 0;
}

/* -1 if absent. */
int
cpulist_position(const CpuList *list, int cpu)
{
	for (int i = 0; i < list->count; i++)
		if (list->cpus[i] == cpu)
			return i;
	return -1;
}
