# As in a real tree, a generated header is linked into place by its absolute path.
generated-headers: list.h
	test -L ../include/list.h || ln -s $(CURDIR)/list.h ../include

list.h: list.txt
	sed 's/^/#define LISTED /' $< >$@

postgres:
	./link storage/lmgr/s_lock.o storage/lmgr/lwlock.o -o postgres
