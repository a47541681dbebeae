top = ../../../..
OBJS = lwlock.o s_lock.o
include $(top)/src/Makefile.global
