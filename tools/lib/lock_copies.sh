# shellcheck shell=bash disable=SC2154
# For tools/patch: a tree's own lock code, compiled together with the timed loop.
#
# Such a copy serves twice.  Stripped of line numbers and of all that the loop
# cannot reach, it shows whether a patch changes the timed code.  With its
# symbols made local, it is a lock kind that can run beside others in one module.

# use_version NAME SOURCE ENTRY: later calls compile SOURCE as the cache's ENTRY
# is configured, with that entry's generated headers.
use_version() {
	version=$1 version_source=$2 version_folder=$scratch/copies/$1
	version_compile="$(make_variable "$3" CC) -I$version_folder -I$scratch/build/src -I$2/src/include -I$3/source/src/include"
	version_compile+=" $(make_variable "$3" CFLAGS) $(make_variable "$3" CPPFLAGS | sed -E 's/(^| )-I *[.][^ ]*//g')"
	version_compile+=" -fno-lto -fPIC -fvisibility=hidden -Werror=implicit-function-declaration"
	version_compile+=" -ffile-prefix-map=$3/source=. -ffile-prefix-map=$2=. -ffile-prefix-map=$version_folder=."
	[ ! -d "$version_folder" ] || return 0
	mkdir -p "$version_folder"
	COMPILE=$version_compile CUSTOM_LOCK='' sh "$scratch/build/tools/build-facts" "$2/src/include" "$version_folder/build_facts.h"
}

# compile ARGUMENT...: with the flags of the version in use.
compile() {
	local log=$scratch/compile.log
	log_lines=0 quietly "$log" eval "$version_compile $(printf '%q ' "$@")" && return
	grep -m 5 -E 'error' "$log" | sed "s|$version_source/||" >&2 || tail -n 10 "$log" >&2
	fail "the $version code does not compile"
}

# Prints the server's files behind a lock, a line each.
sources_of() {
	local files=(backend/storage/lmgr/s_lock.c port/pgsleep.c)
	[ "$1" != lwlock ] || files+=(backend/storage/lmgr/lwlock.c backend/port/posix_sema.c)
	printf 'src/%s\n' "${files[@]}"
}

without_line_numbers=(-U__LINE__ -D__LINE__=0 -Wno-builtin-macro-redefined -g0)

# fingerprint LOCK: of the machine code that the timed loop can reach.
fingerprint() {
	local file files=()
	for file in $(sources_of "$1"); do
		[ ! -f "$version_source/$file" ] || files+=("$version_source/$file")
	done
	compile "${without_line_numbers[@]}" -ffunction-sections -fdata-sections "-DLOCK_NAME=$1" "-DLOCK_HEADER=\"locks/$1.h\"" \
		-shared -s "-Wl,--gc-sections,--build-id=none,-u,lock_kind_$1" -o "$version_folder/$1.print" \
		"$scratch/build/src/worker/timed_loop.c" "${files[@]}"
}

# fingerprint_file FILE: the same for one of the server's files as a whole.
fingerprint_file() {
	: >"$version_folder/file.print"
	[ ! -f "$version_source/$1" ] ||
		compile "${without_line_numbers[@]}" "-I$version_source/${1%/*}" -c -o "$version_folder/file.print" "$version_source/$1"
}

has_fact() { grep -q "^#define $2 1" "$scratch/copies/$1/build_facts.h"; }

# The machine code of the function through which the harness reads spins_per_delay.
fingerprint_spins_getter() {
	compile "${without_line_numbers[@]}" -ffunction-sections -fdata-sections -shared -s \
		-Wl,--gc-sections,--build-id=none,-u,update_spins_per_delay -o "$version_folder/getter.print" \
		"$version_source/src/backend/storage/lmgr/s_lock.c"
}

prints_differ() { ! cmp -s "$scratch/copies/base/$1.print" "$scratch/copies/patched/$1.print"; }

# What a copy must have in common with the server that it runs in.  A copy's
# start-up code never runs, so a new variable of lwlock.c must do without.
fingerprint_shared_state() {
	local lwlock=$version_source/src/backend/storage/lmgr/lwlock.c symbol start_up=()
	cat >"$version_folder/shapes.c" <<-'END'
		#include "postgres.h"
		#include "storage/proc.h"
		#include "storage/spin.h"
		#define SHAPE(type) sizeof(type), __alignof__(type)
		extern const size_t shapes[];
		const size_t shapes[] = {SHAPE(slock_t), SHAPE(LWLock), SHAPE(PGPROC), SHAPE(PROC_HDR),
			SHAPE(pg_atomic_flag), SHAPE(pg_atomic_uint32), SHAPE(pg_atomic_uint64)};
	END
	compile -g0 -c -o "$version_folder/shapes.print" "$version_folder/shapes.c"
	compile -ffunction-sections -fdata-sections -c -o "$version_folder/lwlock.o" "$lwlock"
	for symbol in $(nm -g --defined-only "$version_folder/lwlock.o" | awk '$3 !~ /Acquire|Release|Var$|HeldByMe|Disown/ { print $3 }'); do
		start_up+=("-Wl,-u,$symbol")
	done
	compile -r -nostdlib -Wl,--gc-sections "${start_up[@]}" -o "$version_folder/start_up.o" "$version_folder/lwlock.o"
	nm "$version_folder/start_up.o" | awk '$2 ~ /^[bBdD]$/ { sub(/[.][0-9]+$/, "", $3); print $3 }' >"$version_folder/variables.print"
}

# make_copy KIND LOCK: leaves $scratch/copies/KIND.o, with no symbol but the kind's.
make_copy() {
	local object=$scratch/copies/$1.o lmgr=$version_source/src/backend/storage/lmgr files=()
	[ "$2" != lwlock ] || files=("$lmgr/lwlock.c")

	# Each copy starts on a page, and a patch moves no function within its cache line.
	compile -falign-functions=64 "-DLOCK_NAME=$1" "-DLOCK_HEADER=\"locks/$2.h\"" -DLOCK_IS_A_COPY -r -nostdlib -o "$object" \
		"$scratch/build/src/worker/timed_loop.c" "$lmgr/s_lock.c" ${files[@]+"${files[@]}"}
	objcopy "--keep-global-symbol=lock_kind_$1" "$object" || fail "objcopy failed"
}
