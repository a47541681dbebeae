# spinbench.  Where its libraries are missing, the extension is built alone.

CLIENT_OBJS = $(patsubst %.c,%.o,$(call sources_in,client/*.c))
CLIENT_CPPFLAGS = -DFRONTEND -DSPINBENCH_VERSION='"$(EXTVERSION)"'

ifdef in_tree
FRONTEND_LIBS = -L$(top_builddir)/src/fe_utils -lpgfeutils -lpgcommon -lpgport $(libpq)
CLIENT_CPPFLAGS += -I$(libpq_srcdir)
else
CLIENT_CPPFLAGS += -I$(includedir)
FRONTEND_LIBS = -L$(pkglibdir) -L$(libdir) -lpgfeutils -lpgcommon -lpgport -lpq
client_needs = $(if $(wildcard $(includedir)/libpq-fe.h),,libpq-fe.h) \
	$(if $(wildcard $(pkglibdir)/libpgfeutils.a $(libdir)/libpgfeutils.a),,libpgfeutils.a)
endif
FRONTEND_LIBS += $(filter -lintl,$(LIBS)) -lm

$(CLIENT_OBJS): $(HEADERS_USED) $(call sources_in,client/*.h)
$(CLIENT_OBJS): private override CPPFLAGS += $(CLIENT_CPPFLAGS)
$(CLIENT_OBJS) client/spinbench: private override CFLAGS += $(CLIENT_CFLAGS)

client/spinbench: $(CLIENT_OBJS)
	$(CC) $(CFLAGS) $(CLIENT_OBJS) $(FRONTEND_LIBS) $(LDFLAGS) $(LDFLAGS_EX) -o $@

ifeq ($(strip $(client_needs)),)
all: client/spinbench
install: install-client
else
all: no-client
endif
uninstall: uninstall-client

install-client: client/spinbench
	$(MKDIR_P) '$(DESTDIR)$(bindir)'
	$(INSTALL_PROGRAM) client/spinbench '$(DESTDIR)$(bindir)/spinbench'

uninstall-client:
	rm -f '$(DESTDIR)$(bindir)/spinbench'

no-client:
	@echo 'spinbench is not built, for want of $(strip $(client_needs)) (on Debian: libpq-dev).' >&2

EXTRA_CLEAN += $(CLIENT_OBJS) client/spinbench

.PHONY: install-client uninstall-client no-client
