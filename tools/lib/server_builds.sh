# shellcheck shell=bash disable=SC2154,SC2034
# For tools/patch: the cache of built servers.
#
# An entry is a folder in $cache/builds, with the tree in "source" and the
# installation in "pgsql".  It is configured first and built later, so that a
# patch can be checked in between.  Until it has the file "complete" it is ours
# alone, under a lock, and is removed if we end.

unfinished_builds=()
cleanups+=(remove_unfinished_builds)

remove_unfinished_builds() {
	local entry
	for entry in ${unfinished_builds[@]+"${unfinished_builds[@]}"}; do
		[ -e "$entry/complete" ] || rm -rf "$entry"
	done
}

# The lock lasts until we call unlock_cache or end.
lock_cache() {
	mkdir -p "$cache/builds"
	exec 9<"$cache/builds"
	flock -n 9 && return
	say "waiting for another tools/patch to finish building"
	quietly "$scratch/flock.log" flock 9
}

unlock_cache() { exec 9<&-; }

clear_cache() {
	lock_cache
	say "removing $(du -sh "$cache/builds" | cut -f 1) of builds in $cache/builds"
	find "$cache/builds" -mindepth 1 -delete
}

# entry_for NAME: the folder for that source under our options and compiler.
entry_for() {
	echo "$cache/builds/$(printf '%s\n' "$1" "$cflags" "${CC:-}" "${CPPFLAGS:-}" "${LDFLAGS:-}" "$(${CC:-cc} --version)" \
		"$(${CC:-cc} -march=native -dM -E -x c /dev/null 2>&1)" "${configure_options[@]}" | short_hash)"
}

# build_step ENTRY WHAT_FAILED COMMAND...: shows the first errors, not the last lines.
build_step() {
	local log=$scratch/build.log
	log_lines=0 quietly "$log" env -C "$1/source" "${@:3}" && return
	grep -m 5 -E 'error[: ]|ERROR|undefined reference' "$log" >&2 || tail -n 10 "$log" >&2
	fail "$2"
}

# configure_server ENTRY SOURCE NAME
configure_server() {
	[ ! -e "$1/complete" ] || return 0
	if [ -e "$2/src/backend/parser/gram.y" ] && [ ! -e "$2/src/backend/parser/gram.c" ]; then
		need_commands bison:bison flex:flex perl:perl
	fi
	say "configuring $3"
	unfinished_builds+=("$1")
	rm -rf "$1"
	mkdir "$1"
	cp -pR "$2" "$1/source"
	build_step "$1" "configure fails for $3" sh ./configure "--prefix=$1/pgsql" "CFLAGS=$cflags" "${configure_options[@]}"
	build_step "$1" "the headers of $3 cannot be generated" make -s -C src/backend generated-headers
}

# build_server ENTRY NAME
build_server() {
	local module make=(make -s "-j$(cpu_count)")
	[ ! -e "$1/complete" ] || return 0
	say "building $2, which takes some minutes; it is kept in $1"
	build_step "$1" "$2 does not compile" "${make[@]}" install
	for module in pg_prewarm pg_stat_statements; do
		[ ! -d "$1/source/contrib/$module" ] || build_step "$1" "$2 does not compile" "${make[@]}" -C "contrib/$module" install
	done
	touch "$1/complete"
}

# make_variable ENTRY NAME
make_variable() {
	# shellcheck disable=SC2016
	printf 'top_builddir = .\ninclude src/Makefile.global\nvalue:\n\t@: $(info $(%s))\n' "$2" | make -s -C "$1/source" -f - value
}

# link_server ENTRY NUMBER: makes ENTRY/postgres-NUMBER, in a link order of its own.
link_server() {
	[ ! -e "$1/postgres-$2" ] || return 0
	rm -f "$1/source/src/backend/postgres"
	build_step "$1" "the server cannot be linked again" make -s -C src/backend postgres \
		"CC=$scratch/shuffle-link $RANDOM $(make_variable "$1" CC)"
	mv "$1/source/src/backend/postgres" "$1/postgres-$2"
}
