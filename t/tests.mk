# Programs that test the code which needs no server.

PURE_SOURCES = $(addprefix src/analysis/,student.c verdict.c distribution.c schedule.c warnings.c) \
	$(addprefix src/platform/,cgroup.c clock.c cpulist.c host.c pages.c sysfile.c topology.c)
PURE_CLIENT_SOURCES = $(filter-out client/spinbench.c,$(call sources_in,client/*.c))

t/unit/properties: t/unit/properties.c client/values.c $(PURE_SOURCES) $(HEADERS_USED)
	$(CC) $(CFLAGS) $(CLIENT_CFLAGS) $(CPPFLAGS) $(CLIENT_CPPFLAGS) -I$(here)/client \
		$(filter %.c,$^) $(FRONTEND_LIBS) $(LDFLAGS) -o $@

t/unit/fuzz: t/unit/fuzz.c $(PURE_CLIENT_SOURCES) $(PURE_SOURCES) $(HEADERS_USED)
	clang -g -O1 -Wno-ignored-attributes -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(CPPFLAGS) $(CLIENT_CPPFLAGS) -I$(here)/client $(filter %.c,$^) $(FRONTEND_LIBS) -o $@

EXTRA_CLEAN += t/unit/properties t/unit/fuzz
