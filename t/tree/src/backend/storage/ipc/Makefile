top = ../../../..
OBJS = shm_mq.o
include $(top)/src/Makefile.global
