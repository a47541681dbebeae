# shellcheck shell=bash disable=SC2154
# Builds the extension, and installs it where the user's PostgreSQL is not.

# Debian's pg_config answers even where there is no server behind it.
has_server() {
	[ -x "$("$1" --bindir 2>/dev/null)/postgres" ] && [ -f "$("$1" --includedir-server)/postgres.h" ]
}

# Sets PG_CONFIG to an absolute path, unpacking Debian's server if need be.
find_postgres() {
	need_compiler
	if [ -z "${PG_CONFIG:-}" ] && ! has_server pg_config; then
		have apt-get || fail "found no PostgreSQL server with its headers; install one and set PG_CONFIG"
		unpack_postgres
		PG_CONFIG=$unpacked_pg_config
	fi
	PG_CONFIG=$(locate_pg_config "${PG_CONFIG:-pg_config}")
}

locate_pg_config() {
	local path
	path=$(command -v "$1") || fail "no such pg_config: $1"
	has_server "$path" || { [ -n "${headers_optional:-}" ] && [ -x "$("$path" --bindir)/postgres" ]; } ||
		fail "$path has no server with headers behind it (on Debian: postgresql-N and postgresql-server-dev-N)"
	as_server_user test -x "$("$path" --bindir)/postgres" ||
		fail "PostgreSQL cannot run as root, and user nobody cannot reach $("$path" --bindir)"
	echo "$(cd "$(dirname "$path")" && pwd)/${path##*/}"
}

# Prints make arguments, a line each, for a server built by a compiler that is
# not here, as conda's are.  DIRECTORY receives a header that is missing too.
compiler_substitutes() {
	local pg_config=$1 directory=$2 compiler flag flags=
	compiler=$("$pg_config" --cc)
	have "${compiler%% *}" && return
	for flag in $("$pg_config" --cflags); do
		case $flag in -W*) cc -Werror "$flag" -fsyntax-only -x c - <<<'int main(void);' 2>/dev/null || continue ;; esac
		flags="$flags $flag"
	done
	cc -E -x c - <<<'#include <xlocale.h>' >/dev/null 2>&1 || echo '#include <locale.h>' >"$directory/xlocale.h"
	printf '%s\n' CC=cc "CFLAGS=$flags ${COPT:-}"
}

# copy_sources DIRECTORY: a build there needs no stale object, no write access
# to the checkout, and no path with spaces.
copy_sources() {
	mkdir -p "$1"
	(cd "$project" && find . -name .git -prune -o -type f ! -name '*.o' ! -name '*.so' ! -name '*.zip' \
		! -name spinbench ! -name properties ! -name build_facts.h -print0 | tar --null -T - -cf -) | tar -C "$1" -xf -
	chmod -R u+w,a+rX "$1"
}

# make_in BUILD_DIRECTORY PG_CONFIG MAKE_ARGUMENT...
make_in() {
	local build=$1 pg_config=$2 argument arguments=(-s -C "$1" "PG_CONFIG=$2")
	shift 2
	while IFS= read -r argument; do arguments+=("$argument"); done < <(compiler_substitutes "$pg_config" "$build")
	if [ -n "${CUSTOM_LOCK:-}" ]; then
		[ -f "$CUSTOM_LOCK" ] || { say "CUSTOM_LOCK names no file: $CUSTOM_LOCK" && return 1; }
		arguments+=("CUSTOM_LOCK=$(cd "$(dirname "$CUSTOM_LOCK")" && pwd)/${CUSTOM_LOCK##*/}")
	fi
	"$(command -v gmake || echo make)" -j"$(cpu_count)" "${arguments[@]}" "$@"
}

# link_missing FROM TO: TO gets a link to all that FROM has and it lacks.
link_missing() {
	local entry missing=()
	mkdir -p "$2"
	for entry in "$1"/*; do
		[ -e "$entry" ] || continue
		if [ -d "$entry" ] && [ -d "$2/${entry##*/}" ] && [ ! -L "$2/${entry##*/}" ]; then
			link_missing "$entry" "$2/${entry##*/}"
		elif [ ! -e "$2/${entry##*/}" ] && [ ! -L "$2/${entry##*/}" ]; then
			missing+=("$entry")
		fi
	done
	[ ${#missing[@]} = 0 ] || ln -s "${missing[@]}" "$2/"
}

# install_shadow BUILD_DIRECTORY PG_CONFIG ROOT [MAKE_ARGUMENT...]
install_shadow() {
	quietly "$1/make.log" make_in "$1" "$2" "${@:4}" all || fail "the build failed"
	quietly "$1/make.log" make_in "$1" "$2" "${@:4}" install "DESTDIR=$3" || fail "the installation failed"
	make_shadow "$2" "$3"
}

# make_shadow PG_CONFIG ROOT
#
# A server finds its files relative to its own binary.  So a copy of it under
# ROOT, among links to the rest, sees the extension installed there.  Sets
# $shadow_bin.
make_shadow() {
	local pg_config=$1 root=$2 option directory
	directory=$("$pg_config" --bindir)
	shadow_bin=$root$directory
	mkdir -p "$shadow_bin"
	cp "$directory"/{postgres,pg_ctl,initdb,pg_config} "$shadow_bin"
	for option in bindir sharedir pkglibdir libdir includedir-server; do
		mkdir -p "$root$("$pg_config" --$option)"
	done
	for option in bindir sharedir pkglibdir libdir includedir-server; do
		directory=$("$pg_config" --$option)
		link_missing "$directory" "$root$directory"
	done
	[ "$("$shadow_bin/pg_config" --sharedir)" != "$("$pg_config" --sharedir)" ] ||
		rewrite_paths "$shadow_bin/postgres" "$root" "$("$pg_config" --sharedir)" "$("$pg_config" --pkglibdir)"
	ln -sf "$pg_config" "$shadow_bin/pg_config"
}

# rewrite_paths BINARY ROOT PATH...
#
# conda's servers cannot relocate themselves.  conda moves them by rewriting
# paths in place, and leaves room for us to do the same to our copy.
rewrite_paths() {
	perl -0777 -i -pe 'BEGIN { ($root, @paths) = splice @ARGV, 1; $room = length $root }
		for my $path (@paths) { s/\Q$path\E\0{$room}(?=\0)/$root$path/g }' "$@"
}
