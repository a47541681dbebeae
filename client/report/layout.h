/*
 * layout.h
 *	  Plain text that survives a mail client: at most 78 columns, no tabs, no
 *	  control characters and no spaces at the ends of lines.
 */
#ifndef REPORT_LAYOUT_H
#define REPORT_LAYOUT_H

#include "lib/stringinfo.h"

#include "support/list.h"

#define LINE_WIDTH 78

extern char *printable(const char *text);
extern char *shortened(const char *text, int most);
extern char *elided(const char *text, int most);
extern void end_line(StringInfo out);
extern void put_wrapped(StringInfo out, const char *lead, const char *text);
extern void put_script(StringInfo out, const char *lead, const char *script, int most_lines);
extern void put_command(StringInfo out, const Words *words);

#endif /* REPORT_LAYOUT_H */
