/*
 * build.c
 *	  Facts about the server and about how this module was built.
 *
 * A patched server has the stock version number, and a patched macro often
 * the stock text, so only hashes tell one build from another.
 */
#include "postgres.h"

#include "common/config_info.h"
#include "common/cryptohash.h"
#include "common/sha2.h"
#include "miscadmin.h"
#include "storage/dsm.h"
#include "storage/proc.h"
#include "storage/spin.h"
#include "utils/builtins.h"

#include "build_facts.h"
#include "compat.h"
#include "locks/server_spins.h"
#include "leader/build.h"
#include "platform/cpu_features.h"
#include "platform/pages.h"
#include "platform/sysfile.h"

/* The start of what sha256sum prints. */
#define HASH_DIGITS 16

#define TEXT_OF(...) #__VA_ARGS__
#define EXPANSION_OF(...) TEXT_OF(__VA_ARGS__)

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

static const char *
file_hash(const char *path)
{
	pg_cryptohash_ctx *context = pg_cryptohash_create(PG_SHA256);
	char *hex = palloc0(HASH_DIGITS + 1);
	FILE *file = sysfile_open(path);
	uint8 buffer[16384];
	uint8 digest[PG_SHA256_DIGEST_LENGTH];
	bool ok = file != NULL && pg_cryptohash_init(context) == 0;

	while (ok && !feof(file))
	{
		size_t size = fread(buffer, 1, sizeof(buffer), file);

		ok = !ferror(file) && pg_cryptohash_update(context, buffer, size) == 0;
	}
	ok = ok && pg_cryptohash_final(context, digest, sizeof(digest)) == 0;
	if (file != NULL)
		fclose(file);
	pg_cryptohash_free(context);
	if (!ok)
		return NULL;
	for (size_t i = 0; i < HASH_DIGITS / 2; i++)
		snprintf(hex + 2 * i, 3, "%02x", digest[i]);
	return hex;
}

static const char *
setting(const char *name)
{
	return GetConfigOption(name, true, false);
}

static const char *
atomics_style(void)
{
#if defined(__aarch64__) && defined(__ARM_FEATURE_ATOMICS)
	return "inline LSE";
#elif defined(__aarch64__) && defined(__ELF__)
	/* The linker brings this in only along with the outlined helpers. */
	extern char outlined_marker __asm__("__aarch64_have_lse_atomics")
		__attribute__((weak, visibility("hidden")));
	const char *volatile marker = &outlined_marker;

	if (marker == NULL)
		return "LL/SC";
	return cpu_has_lse() ? "outlined, using LSE" : "outlined, using LL/SC";
#elif defined(__powerpc__) || defined(__arm__)
	return "LL/SC";
#elif defined(__x86_64__) || defined(__i386__)
	return "lock prefix";
#else
	return NULL;
#endif
}

/* Where a run's segment would lie now. */
static int64
segment_page_size(void)
{
	dsm_segment *segment = dsm_create(BLCKSZ, DSM_CREATE_NULL_IF_MAXSEGMENTS);
	int64 size;

	if (segment == NULL)
		return -1;
	*(volatile char *) dsm_segment_address(segment) = 0;
	size = page_size_at(dsm_segment_address(segment));
	dsm_detach(segment);
	return size;
}

bool
server_has_assertions(void)
{
	return strcmp(setting("debug_assertions"), "on") == 0;
}

/*
 * The last -O among the server's flags counts.  With none, its level came from
 * meson or was 0; PGXS gave us the same flags, so we can go by our own code.
 */
bool
server_is_optimized(void)
{
#ifdef __OPTIMIZE__
	size_t count;
	ConfigData *config = get_configdata(my_exec_path, &count);
	char level = '2';

	for (size_t i = 0; i < count; i++)
		for (const char *flag = psprintf(" %s", config[i].setting);
			 strcmp(config[i].name, "CFLAGS") == 0 && (flag = strstr(flag, " -O")) != NULL; flag++)
			level = flag[3];
	return level != '0' && level != 'g';
#else
	return false;
#endif
}

static bool
header_was_replaced(const char *name, const char *our_hash)
{
	char path[MAXPGPATH];
	const char *installed;

	get_includeserver_path(my_exec_path, path);
	strlcat(path, name, sizeof(path));
	installed = file_hash(path);
	return installed != NULL && *our_hash != '\0' && strcmp(installed, our_hash) != 0;
}

/* Another minor version, or a lock header that was installed after we were built. */
bool
headers_differ_from_server(void)
{
	return leading_number(setting("server_version_num")) != HEADER_VERSION_NUM ||
		header_was_replaced("/storage/s_lock.h", S_LOCK_H_HASH) ||
		header_was_replaced("/storage/spin.h", SPIN_H_HASH);
}

void
describe_build(const FactSink *sink)
{
	/* This is the running binary even if the file has since been replaced. */
	const char *server_hash = file_hash("/proc/self/exe");

	put_fact(sink, "server_version", setting("server_version"));
	put_fact(sink, "header_version", PG_VERSION);
	put_fact(sink, "server_hash", server_hash ? server_hash : file_hash(my_exec_path));
	put_fact(sink, "s_lock_h_hash", S_LOCK_H_HASH[0] ? S_LOCK_H_HASH : NULL);
	put_fact(sink, "spin_h_hash", SPIN_H_HASH[0] ? SPIN_H_HASH : NULL);
	put_fact(sink, "assertions", setting("debug_assertions"));
	put_fact(sink, "compiler", COMPILER);
	put_fact(sink, "compiler_flags", COMPILER_FLAGS);
	put_fact(sink, "custom_lock", CUSTOM_LOCK_NAME[0] ? CUSTOM_LOCK_NAME : NULL);
	put_fact(sink, "custom_lock_hash", CUSTOM_LOCK_HASH[0] ? CUSTOM_LOCK_HASH : NULL);
	put_fact(sink, "atomics", atomics_style());
	put_number_fact(sink, "slock_t_bytes", sizeof(slock_t));
#ifdef TAS_SPIN
	put_fact(sink, "tas_spin", EXPANSION_OF(TAS_SPIN(lock)));
#else
	put_fact(sink, "tas_spin", NULL);
#endif
	put_number_fact(sink, "spins_per_delay", cluster_spins_per_delay());
	put_fact(sink, "huge_pages", setting("huge_pages"));
	put_number_fact(sink, "shared_page_size", page_size_at(ProcGlobal));
	put_number_fact(sink, "lock_page_size", segment_page_size());
}
