/*
 * shared.c
 *	  A stand-in for code that is compiled for the server and for its clients.
 */
int
shared_work(void)
{
	return 1;
}
