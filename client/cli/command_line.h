/*
 * command_line.h
 *	  Reads the command line.
 */
#ifndef CLI_COMMAND_LINE_H
#define CLI_COMMAND_LINE_H

#include "plan/options.h"

/* Exits after --help, and on any mistake that can be found without a server. */
extern Options read_command_line(int argc, char **argv);

/* checks.c */
extern void refuse_file_for_psql(const char *what, bool on_two_servers) __attribute__((noreturn));
extern void check_combination(const Options *options);
extern void check_outputs(Options *options);

#endif /* CLI_COMMAND_LINE_H */
