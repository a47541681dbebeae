/*
 * targets.c
 *	  What our plugins must know of each kind of CPU.
 *
 * QEMU's disassembler lacks some of the very instructions that we count, such as Arm's
 * LSE atomics.  So we go by the encodings, which t/tools holds against an assembler.
 */
#include <stdbool.h>
#include <string.h>

#include "targets.h"

/* A push, a pop, or a move to or from an address that is relative to the stack pointer. */
static bool
is_local_on_x86(const uint8_t *code, int prefix)
{
	bool is_move = (*code & 0xFC) == 0x88 || (*code & 0xFE) == 0xC6;

	return (*code & 0xF0) == 0x50 ||
		(is_move && code[1] < 0xC0 && (code[1] & 7) == 4 && (code[2] & 7) == 4 &&
		 (prefix & 0xF1) != 0x41);
}

static int
classify_x86(const uint8_t *bytes, size_t size)
{
	static const uint8_t add_nothing_to_stack[] = {0xF0, 0x83, 0x04, 0x24, 0x00};
	static const uint8_t or_nothing_into_stack[] = {0xF0, 0x48, 0x83, 0x0C, 0x24, 0x00};
	const uint8_t *end = bytes + size;
	const uint8_t *code = bytes;
	bool locked = false;
	bool repeated = false;
	int operands;

	/* These are the full barriers of PostgreSQL and of gcc. */
	if ((size == sizeof(add_nothing_to_stack) && memcmp(bytes, add_nothing_to_stack, size) == 0) ||
		(size == sizeof(or_nothing_into_stack) && memcmp(bytes, or_nothing_into_stack, size) == 0))
		return IS_ATOMIC | IS_FENCE;
	for (; code + 1 < end && *code != 0 &&
		 (strchr("\xF0\xF2\xF3\x26\x2E\x36\x3E\x64\x65\x66\x67", *code) || (*code & 0xF0) == 0x40);
		 code++)
	{
		locked |= *code == 0xF0;
		repeated |= *code == 0xF2 || *code == 0xF3;
	}
	operands = code + 1 < end ? code[1] : 0;
	if (locked && *code == 0x0F && ((operands & 0xFE) == 0xB0 || operands == 0xC7))
		return IS_ATOMIC | IS_ATTEMPT;
	if (locked || ((*code & 0xFE) == 0x86 && operands < 0xC0))
		return IS_ATOMIC;
	if (*code == 0x0F && operands == 0xAE && size == 3 && code[2] >= 0xE8)
		return IS_FENCE;
	if (*code == 0xE8 || (*code == 0xFF && (operands & 0x38) == 0x10))
		return IS_CALL;
	if (*code == 0xC3 || *code == 0xC2)
		return IS_RETURN;
	if (repeated && *code == 0x90)
		return IS_PAUSE;
	if (is_local_on_x86(code, code > bytes ? code[-1] : 0))
		return IS_LOCAL;
	return repeated && *code >= 0xA4 && *code <= 0xAF ? IS_REPEATED : 0;
}

typedef struct Encoding
{
	uint32_t mask;
	uint32_t bits;
	int traits;
} Encoding;

/* The first that matches counts, and the list ends with one that matches anything. */
static int
classify_word(const uint8_t *bytes, const Encoding *encoding)
{
	uint32_t word = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t) bytes[3] << 24;

	while ((word & encoding->mask) != encoding->bits)
		encoding++;
	return encoding->traits;
}

static int
classify_aarch64(const uint8_t *bytes, size_t size)
{
	static const Encoding encodings[] = {
		{0x3FA07C00, 0x08A07C00, IS_ATOMIC | IS_ATTEMPT}, /* cas */
		{0xBFA07C00, 0x08207C00, IS_ATOMIC | IS_ATTEMPT}, /* casp */
		{0x3FC00000, 0x08000000, IS_ATOMIC}, /* stxr, stlxr, stxp */
		{0x3FC00000, 0x08400000, IS_ATTEMPT}, /* ldxr, ldaxr, ldxp */
		{0x3F20FC00, 0x3820C000, 0}, /* ldapr */
		{0x3F200C00, 0x38200000, IS_ATOMIC}, /* ldadd, swp and their like */
		{0xFFFFF0DF, 0xD503309F, IS_FENCE}, /* dsb, dmb */
		{0xFFFFF0DF, 0xD50330DF, IS_PAUSE}, /* isb, sb */
		{0xFFFFFFFF, 0xD503205F, IS_PAUSE}, /* wfe */
		{0x2A0003E0, 0x280003E0, IS_LOCAL}, /* loads and stores through sp */
		{0xFC000000, 0x94000000, IS_CALL}, /* bl */
		{0xFEFF0000, 0xD63F0000, IS_CALL}, /* blr */
		{0xFFFF0000, 0xD65F0000, IS_RETURN},
		{0}};

	return classify_word(bytes, encodings);
}

static int
classify_power(const uint8_t *bytes, size_t size)
{
	static const Encoding encodings[] = {
		{0xFC0007FF, 0x7C00012D, IS_ATOMIC}, /* stwcx. */
		{0xFC0007FF, 0x7C0001AD, IS_ATOMIC}, /* stdcx. */
		{0xFC0007FF, 0x7C00056D, IS_ATOMIC}, /* stbcx. */
		{0xFC0007FF, 0x7C0005AD, IS_ATOMIC}, /* sthcx. */
		{0xFC00073E, 0x7C000028, IS_ATTEMPT}, /* lwarx, ldarx, lbarx, lharx */
		{0xEC1F0000, 0xE8010000, IS_LOCAL}, /* ld and std through r1 */
		{0xFC0007FF, 0x7C0004AC, IS_FENCE}, /* sync, lwsync */
		{0xFC0007FF, 0x7C0006AC, IS_FENCE}, /* eieio */
		{0xFC0007FF, 0x4C00012C, IS_FENCE}, /* isync */
		{0xFC000001, 0x48000001, IS_CALL}, /* bl */
		{0xFC0007FF, 0x4C000421, IS_CALL}, /* bctrl */
		{0xFC0007FF, 0x4C000020, IS_RETURN}, /* blr, and its conditional forms */
		{0}};

	return classify_word(bytes, encodings);
}

const Target *
find_target(const char *name)
{
	/* clang-format off */
	static const Target targets[] = {
		{"x86_64", classify_x86, 64, {-1, 9, 11, 44, 45, 228, 96, 38, 35, 230, 23, 270, 202, 232, 281, 62}},
		{"aarch64", classify_aarch64, 64, {-1, 222, 215, 206, 207, 113, 169, 103, 101, 115, -1, 72, 98, -1, 22, 129}},
		{"ppc64le", classify_power, 128, {-1, 90, 91, 334, 336, 246, 78, 104, 162, 248, 142, 280, 221, 238, 303, 37}}};
	/* clang-format on */

	for (size_t i = 0; i < sizeof(targets) / sizeof(targets[0]); i++)
		if (strncmp(targets[i].name, name, strlen(name)) == 0) /* QEMU may call the last "ppc64" */
			return &targets[i];
	return NULL;
}

CallKind
kind_of_call(const Target *cpu, int64_t number)
{
	for (int kind = 0; kind < CALL_KINDS; kind++)
		if (cpu->calls[kind] == number)
			return (CallKind) kind;
	return CALL_OTHER;
}
