/*
 * password.h
 *	  When to ask for one, as psql's -w and -W say.
 */
#ifndef SUPPORT_PASSWORD_H
#define SUPPORT_PASSWORD_H

typedef enum PasswordPrompt
{
	PROMPT_IF_NEEDED,
	PROMPT_NEVER,
	PROMPT_ALWAYS
} PasswordPrompt;

#endif /* SUPPORT_PASSWORD_H */
