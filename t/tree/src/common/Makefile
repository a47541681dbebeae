top = ../..
OBJS = shared.o shared_srv.o
include $(top)/src/Makefile.global

%_srv.o: %.c %.o
	$(CC) $(CFLAGS) $(CPPFLAGS) -c $< -o $@
