/*
 * plain_memset.c
 *	  Preloaded into an emulated Arm or POWER server, so that a plugin sees what memset() writes.
 *
 * The C library clears whole lines with "dc zva" or "dcbz", and QEMU carries those out without
 * telling a plugin.  The tools name this library like the C library, whose instructions it replaces.
 */
#include <stdint.h>
#include <string.h>

typedef uint64_t UnalignedWord __attribute__((aligned(1), may_alias));

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) void *
memset(void *start, int byte, size_t size)
{
	uint64_t word = (uint8_t) byte * UINT64_C(0x0101010101010101);
	volatile char *next = start;

	/* Without "volatile", the compiler would turn these loops into a call of memset(). */
	for (; size >= 4 * sizeof(word); size -= 4 * sizeof(word), next += 4 * sizeof(word))
	{
		volatile UnalignedWord *words = (volatile UnalignedWord *) next;

		words[0] = word;
		words[1] = word;
		words[2] = word;
		words[3] = word;
	}
	for (; size >= sizeof(word); size -= sizeof(word), next += sizeof(word))
		*(volatile UnalignedWord *) next = word;
	while (size-- > 0)
		*next++ = (char) byte;
	return start;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
