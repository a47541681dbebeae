# make, make install, make installcheck; PG_CONFIG chooses the server.
# CUSTOM_LOCK=path/to/mine.h adds the lock kind "custom", and CUSTOM_PATH=mine.c
# the paths in that file.  tools/patch sets LOCK_COPIES, objects that are lock kinds, and
# FORGONE_FACTS; see tools/build-facts.

EXTENSION = test_spinlock_contention
MODULE_big = $(EXTENSION)
DATA = $(addprefix $(EXTENSION)--,1.0.sql 1.0--1.1.sql 1.1--1.2.sql 1.2--1.3.sql 1.3--1.4.sql)
PGFILEDESC = "$(EXTENSION) - time and compare spinlocks under contention"
REGRESS = timing workload kinds compare verdict take paths environment privileges
REGRESS_OPTS = --load-extension=$(EXTENSION)

# These TAP tests need no more than the server.  tools/test runs the others too, which need gnuplot and Python.
# They start servers of their own, which root may not do.  "TAP_TESTS=" leaves them out.
SERVER_TAP_TESTS = t/00[1-7]_*.pl t/01[189]_*.pl
TAP_TESTS := $(shell test "$$(id -u)" != 0 && perl -MIPC::Run -e 'print 1' 2>/dev/null)

# The source folder.  In a VPATH build of PostgreSQL, this file is a link to it.
here := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
here := $(if $(wildcard $(here)/$(EXTENSION).control),$(here),$(patsubst %/,%,$(dir $(realpath Makefile))))
sources_in = $(patsubst $(here)/%,%,$(sort $(wildcard $(addprefix $(here)/,$(1)))))
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(here)/$(EXTENSION).control)

KINDS := $(shell sed -n 's/^LOCK_KIND(\(.*\))/\1/p' $(here)/src/locks/list.h) $(if $(CUSTOM_LOCK),custom)
KIND_OBJS = $(KINDS:%=src/locks/%.loop.o)
SOURCES = $(EXTENSION).c $(filter-out %/timed_loop.c,$(call sources_in,src/*/*.c src/*/*/*.c))
OBJS = $(SOURCES:.c=.o) $(KIND_OBJS) $(if $(CUSTOM_PATH),src/custom_path.o)

PG_CPPFLAGS = -I. -I$(here) -I$(here)/src

# RISC-V has no atomic instructions for one byte, and older compilers call a library.
SHLIB_LINK += $(LOCK_COPIES) $(filter -lm -ldl,$(LIBS)) $(if $(filter riscv%,$(host_cpu)),-latomic)

EXTRA_CLEAN = build_facts.h custom_paths.h src/locks/custom.loop.o src/custom_path.o

# Bitcode is for the JIT to inline, which must not happen to timed code.
override with_llvm = no

ifneq ($(wildcard ../../../../src/Makefile.global),)
ifndef USE_PGXS
in_tree = yes
endif
endif

ifdef in_tree
subdir = src/test/modules/$(notdir $(CURDIR))
top_builddir = ../../../..
include $(top_builddir)/src/Makefile.global
include $(top_srcdir)/contrib/contrib-global.mk
server_headers = $(top_srcdir)/src/include
server_binary = $(top_builddir)/src/backend/postgres
else
PG_CONFIG ?= pg_config
PGXS := $(shell '$(PG_CONFIG)' --pgxs)

# Asked of pg_config, because "make install prefix=DIR" moves PGXS's own idea of them.
server_headers := $(shell '$(PG_CONFIG)' --includedir-server)
PG_CPPFLAGS += -I$(server_headers)
include $(PGXS)
server_binary = $(bindir)/postgres
endif

PROVE_TESTS = $(SERVER_TAP_TESTS)
PG_PROVE_FLAGS += -I t/lib

ifeq ($(TAP_TESTS)$(origin TAP_TESTS),file)
installcheck check: without-tap-tests
endif
without-tap-tests:
	@echo "The TAP tests are left out: they cannot run as root, and need Perl's IPC::Run.  tools/test runs them all." >&2

# PGXS tracks no headers, and a stale s_lock.h would give a wrong answer.
HEADERS_USED = $(call sources_in,src/*.h src/*/*.h src/*/*/*.h) build_facts.h
$(OBJS): $(HEADERS_USED)

# Hidden symbols make calls within the module direct, as the timed loop needs.
COMPILE_HIDDEN = $(CC) $(CFLAGS) -fvisibility=hidden -Werror=implicit-function-declaration $(CPPFLAGS)

src/%.o: src/%.c
	$(COMPILE_HIDDEN) $(OWN_FLAGS) -c -o $@ $<

src/locks/kinds.o: OWN_FLAGS = '-DLOCK_COPIES=$(patsubst %.o,LOCK_KIND(%),$(notdir $(LOCK_COPIES)))'

src/locks/%.loop.o: src/operations/timed_loop.c
	$(COMPILE_HIDDEN) -DLOCK_NAME=$* -DLOCK_HEADER='"locks/$*.h"' -c -o $@ $<

custom_paths.h: build_facts.h FORCE
	@:
src/operations/path_list.o: custom_paths.h
src/custom_path.o: custom_paths.h
	$(COMPILE_HIDDEN) -c -o $@ '$(CUSTOM_PATH)'

# Rewritten only when a fact changes, so that everything is then rebuilt.
build_facts.h: export BUILD_FLAGS = $(CFLAGS)
build_facts.h: export COMPILE = $(CC) $(CFLAGS) $(CPPFLAGS)
build_facts.h: export CUSTOM_LOCK := $(CUSTOM_LOCK)
build_facts.h: export CUSTOM_PATH := $(CUSTOM_PATH)
build_facts.h: export FORGONE_FACTS := $(FORGONE_FACTS)
build_facts.h: FORCE
	@$(MKDIR_P) $(sort $(dir $(OBJS) $(CLIENT_OBJS))) t/unit t/simulation
	@$(SHELL) $(here)/tools/build-facts '$(server_headers)' $@

all-lib: check-symbols
check-symbols: $(shlib)
	@$(SHELL) $(here)/tools/check-symbols $(shlib) '$(server_binary)'

.PHONY: without-tap-tests FORCE check-symbols dist

-include $(here)/client/client.mk
-include $(here)/t/tests.mk

dist:
	git -C $(here) archive --prefix=$(EXTENSION)-$(EXTVERSION).0/ \
		-o '$(CURDIR)/$(EXTENSION)-$(EXTVERSION).0.zip' HEAD
