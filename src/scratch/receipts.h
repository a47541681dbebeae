/*
 * receipts.h
 *	  The record of what runs have made, which alone allows its removal.
 *
 * Paths make files and schemas, and a crash leaves them behind.  Anybody may give
 * a schema any name, so a name cannot tell ours from theirs.  A run therefore
 * makes sure that a thing does not exist, writes a receipt for it, and only then
 * makes it.  Receipts are empty files in a folder of the data directory, where no
 * role can write.  That folder goes with the last of them.
 */
#ifndef SCRATCH_RECEIPTS_H
#define SCRATCH_RECEIPTS_H

#include "nodes/pg_list.h"

typedef enum ReceiptKind
{
	RECEIPT_FOLDER,
	RECEIPT_FILE,
	RECEIPT_SCHEMA
} ReceiptKind;

typedef struct Receipt
{
	ReceiptKind kind;
	Oid number; /* in the name of a file or a schema */
	Oid database; /* these two are for a schema */
	Oid schema;
} Receipt;

extern void write_receipt(const Receipt *receipt);
extern void discard_receipt(const Receipt *receipt);

/* Returns a list of Receipts. */
extern List *receipts_for(ReceiptKind kind);

extern void use_fixed_scratch_numbers(void);
extern Oid next_scratch_number(void);

#endif /* SCRATCH_RECEIPTS_H */
