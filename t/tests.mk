# Programs that test the code which needs no server.

PROPERTY_OBJS = $(patsubst %.c,%.client.o,$(filter-out %/fuzz.c,$(call sources_in,t/unit/*.c)))
FUZZED_SOURCES = $(filter-out client/spinbench.c,$(CLIENT_SOURCES)) src/platform/pages.c src/platform/usage.c

$(PROPERTY_OBJS): $(HEADERS_USED) $(call sources_in,client/*/*.h t/unit/*.h)

t/unit/properties: $(PROPERTY_OBJS) $(filter-out client/spinbench.client.o,$(CLIENT_OBJS))
	$(CC) $(CFLAGS) $(CLIENT_CFLAGS) $^ $(FRONTEND_LIBS) $(LDFLAGS) -o $@

t/unit/fuzz: t/unit/fuzz.c $(FUZZED_SOURCES) $(HEADERS_USED)
	clang -g -O1 -Wno-ignored-attributes -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(CPPFLAGS) $(CLIENT_CPPFLAGS) $(filter %.c,$^) $(FRONTEND_LIBS) -o $@

EXTRA_CLEAN += $(PROPERTY_OBJS) t/unit/properties t/unit/fuzz
