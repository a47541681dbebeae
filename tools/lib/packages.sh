# shellcheck shell=bash disable=SC2154
# Gets what a Debian machine lacks, and leaves its PostgreSQL alone.
#
# Installing one of Debian's PostgreSQL packages may upgrade the server, restart
# it or create a cluster.  So those are only ever unpacked into our cache.

# Reads "apt-get --simulate", and prints a line for each package that it touches.
planned_changes() {
	awk '$1 == "Inst" { print $2 ($3 ~ /^\[/ ? " (upgrade)" : "") } $1 == "Remv" { print $2 " (removal)" }'
}

# install_packages DEBIAN_PACKAGE...
install_packages() {
	local sudo=() plan options=(-qq -y --no-install-recommends --no-upgrade --no-remove)
	[ $# -gt 0 ] || return 0
	have apt-get || fail "please install what these Debian packages hold: $*"
	if [ "$(id -u)" != 0 ]; then
		have sudo || fail "please run, as root: apt-get install $*"
		sudo=(sudo)
	fi
	say "missing Debian packages${sudo[*]:+, to be installed through sudo}: $*"
	${sudo[@]+"${sudo[@]}"} apt-get update -qq >&2
	plan=$(LC_ALL=C apt-get install --simulate "${options[@]}" "$@" | planned_changes) || fail "apt cannot install $*"
	! grep '^postgresql' <<<"$plan" >&2 || fail "installing $* would change the PostgreSQL packages above, so it is left to you"
	say "installing: ${plan//$'\n'/, }"

	# needrestart, where present, would restart a server whose libraries changed.
	${sudo[@]+"${sudo[@]}"} env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get install "${options[@]}" "$@" >&2 || fail "could not install $*"
}

# need_commands COMMAND:DEBIAN_PACKAGE...
need_commands() {
	local pair missing=()
	for pair; do
		have "${pair%%:*}" || missing+=("${pair#*:}")
	done
	install_packages ${missing[@]+"${missing[@]}"}
	for pair; do
		have "${pair%%:*}" || fail "${pair%%:*} is needed, and is not on PATH (on Debian: ${pair#*:})"
	done
}

# For packages that hold no command.  Only on Debian.
need_packages() {
	local package missing=()
	for package; do
		dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
	done
	install_packages ${missing[@]+"${missing[@]}"}
}

need_compiler() {
	need_commands make:make cc:gcc
	cc -E -x c - <<<'#include <stdio.h>' >/dev/null 2>&1 || install_packages libc6-dev
}

# private_apt STATE_DIRECTORY PROGRAM ARGUMENT...: apt with package lists of its
# own, which needs no root and sees nothing as installed.
private_apt() {
	mkdir -p "$1/lists/partial" "$1/archives/partial"
	touch "$1/status"
	(cd "$1/archives" && "$2" -qq -o "Dir::State=$1" -o "Dir::State::status=$1/status" -o "Dir::Cache=$1" \
		-o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1 "${@:3}")
}

# unpack_downloads STATE_DIRECTORY ROOT: runs none of the packages' scripts.
unpack_downloads() {
	local package link
	for package in "$1"/archives/*.deb; do dpkg -x "$package" "$2"; done
	find "$2" -type l -lname '/*' | while IFS= read -r link; do ln -sfnr "$2$(readlink "$link")" "$link"; done
}

remove_partial_unpacking() { rm -rf "$cache/debian.$$"; }

download_postgres() {
	local state=$scratch/apt root=$cache/debian.$$ major package
	say "unpacking Debian's PostgreSQL into $cache/debian; no server of this machine is touched"
	cleanups+=(remove_partial_unpacking)
	private_apt "$state" apt-get update >&2 || fail "could not read Debian's package lists"
	major=$(private_apt "$state" apt-cache depends postgresql | sed -n 's/.*postgresql-\([0-9][0-9]*\)$/\1/p')
	private_apt "$state" apt-get download "postgresql-$major" "postgresql-client-$major" \
		"postgresql-server-dev-$major" libpq-dev libpq5 >&2 || fail "could not download Debian's PostgreSQL"
	unpack_downloads "$state" "$root"

	# The JIT is left out, as it alone needs LLVM.
	rm -f "$root/usr/lib/postgresql/$major"/lib/llvmjit*
	for package in "$state"/archives/postgresql-{,client-}"$major"_*.deb; do dpkg-deb -f "$package" Depends; done |
		tr , '\n' | awk '$1 ~ /^(lib|zlib|tzdata)/ && $1 !~ /^libllvm/ { print $1 }' | sort -u >"$root/needs"
	[ -e "$cache/debian" ] || mv "$root" "$cache/debian"
}

# Sets $unpacked_pg_config to that of a private copy of Debian's PostgreSQL.
# shellcheck disable=SC2034
unpack_postgres() {
	local libraries
	make_cache
	[ -d "$cache/debian" ] || download_postgres
	read -r -d '' -a libraries <"$cache/debian/needs" || true
	need_packages "${libraries[@]}"
	unpacked_pg_config=$(echo "$cache"/debian/usr/lib/postgresql/*/bin/pg_config)
}
