# spinbench.  Where its libraries are missing, the extension is built alone.

# The scheduler, the statistics and the host's facts are the extension's own code.
HOST_SOURCES = affinity.c cgroup.c clock.c cpu_model.c cpu_order.c cpulist.c host.c sysfile.c topology.c
CLIENT_SOURCES = $(call sources_in,client/*.c client/*/*.c src/common/*.c) $(HOST_SOURCES:%=src/platform/%)
CLIENT_OBJS = $(CLIENT_SOURCES:.c=.client.o)
CLIENT_CPPFLAGS = -DFRONTEND -DSPINBENCH_VERSION='"$(EXTVERSION)"' -I$(here)/client

ifdef in_tree
FRONTEND_LIBS = -lpgcommon -lpgport $(libpq)
CLIENT_CPPFLAGS += -I$(libpq_srcdir)
else
client_headers := $(shell '$(PG_CONFIG)' --includedir)
client_libdirs := $(shell '$(PG_CONFIG)' --pkglibdir --libdir)
CLIENT_CPPFLAGS += -I$(client_headers) -I$(client_headers)/internal -I$(dir $(server_headers))internal
FRONTEND_LIBS = $(addprefix -L,$(client_libdirs)) -lpgcommon -lpgport -lpq

# The compiler is asked too, as it has folders of its own.
lacks_library = $(if $(wildcard $(addsuffix /$(1),$(client_libdirs)) $(shell $(CC) -print-file-name=$(1))),,$(1))
client_needs := $(if $(wildcard $(client_headers)/libpq-fe.h),,libpq-fe.h) \
	$(if $(and $(call lacks_library,libpq.so),$(call lacks_library,libpq.dylib)),libpq.so) \
	$(foreach library,libpgcommon.a libpgport.a,$(call lacks_library,$(library)))
endif

# On macOS and in conda, the iconv.h that the server's flags lead to is not the C library's.
iconv_library = $(shell $(CC) $(CPPFLAGS) $(CLIENT_CPPFLAGS) -E -dM -include iconv.h -x c /dev/null | \
	grep -q _LIBICONV_VERSION && echo -liconv)
FRONTEND_LIBS += $(filter -lintl,$(LIBS)) $(iconv_library) -lm

# With a prefix of the user's, nothing may go into the server's installation.
client_bindir = $(if $(filter command,$(origin prefix)),$(prefix)/bin,$(bindir))

%.client.o: %.c
	$(CC) $(CFLAGS) $(CLIENT_CFLAGS) $(CPPFLAGS) $(CLIENT_CPPFLAGS) -c -o $@ $<

$(CLIENT_OBJS): $(HEADERS_USED) $(call sources_in,client/*/*.h)

client/spinbench: $(CLIENT_OBJS)
	$(CC) $(CFLAGS) $(CLIENT_CFLAGS) $(CLIENT_OBJS) $(FRONTEND_LIBS) $(LDFLAGS) $(LDFLAGS_EX) -o $@

ifeq ($(strip $(client_needs)),)
all: client/spinbench
install: install-client
else
all: no-client
endif
uninstall: uninstall-client

install-client: client/spinbench
	$(MKDIR_P) '$(DESTDIR)$(client_bindir)'
	$(INSTALL_PROGRAM) client/spinbench '$(DESTDIR)$(client_bindir)/spinbench'

uninstall-client:
	rm -f '$(DESTDIR)$(client_bindir)/spinbench'

no-client:
	@echo 'spinbench is not built, for want of $(strip $(client_needs)); the extension does not need it.' >&2
	$(if $(filter libpq%,$(client_needs)),@echo 'libpq comes with libpq-dev on Debian and libpq-devel on Red Hat.' >&2)
	$(if $(filter %.a,$(client_needs)),@echo 'The .a files come with postgresql-server-dev-$(MAJORVERSION) on Debian and postgresql$(MAJORVERSION)-devel or postgresql-static on Red Hat.' >&2)

EXTRA_CLEAN += $(CLIENT_OBJS) client/spinbench

.PHONY: install-client uninstall-client no-client
