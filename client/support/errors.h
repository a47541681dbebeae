/*
 * errors.h
 *	  Error messages and exit statuses.
 */
#ifndef SUPPORT_ERRORS_H
#define SUPPORT_ERRORS_H

/* Chosen for git bisect: bad, skip, and two that stop it. */
#define EXIT_SLOWER 1
#define EXIT_UNDECIDED 125
#define EXIT_INTERRUPTED 130
#define EXIT_ERROR 255

/* The command that the user typed, which may be a tool's. */
extern const char *help_command;

/* "level" is such as "error" or "hint", or NULL for plain news. */
extern void tell(const char *level, const char *format, ...) pg_attribute_printf(2, 3);
extern void point_to_help(void);
extern void guard_exit_status(void);
extern void leave(int status) __attribute__((noreturn));

#define exit_with_error() leave(EXIT_ERROR)
#define fail(...) (tell("error", __VA_ARGS__), exit_with_error())
#define fail_usage(...) (tell("error", __VA_ARGS__), point_to_help(), exit_with_error())

#endif /* SUPPORT_ERRORS_H */
