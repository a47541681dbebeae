# shellcheck shell=bash disable=SC2154
# Throw-away clusters, each on a Unix socket in a private directory.

clusters=()
cluster_bins=()
cleanups+=(stop_clusters)

# These would point our commands at another cluster, or change ours.
forget_connection_settings() {
	local name
	for name in $(compgen -e); do
		case $name in PG_*) ;; PG*) unset "$name" ;; esac
	done
}

# start_cluster BIN_DIRECTORY DIRECTORY [NAME=VALUE...]
# Connect with host=DIRECTORY user=postgres dbname=postgres.
start_cluster() {
	local bin=$1 home=$2 setting value slots=$((4 * $(cpu_count) + 16))
	shift 2
	mkdir -m 700 "$home"
	give_to_server_user "$home"
	(cd "$home" && quietly "$home/initdb.log" as_server_user "$bin/initdb" -D "$home/data" \
		-U postgres -A trust -E UTF8 --no-locale --no-sync) || fail "initdb failed"

	for setting in listen_addresses= "unix_socket_directories=$home" port=5432 fsync=off autovacuum=off \
		"max_worker_processes=$((slots < 80 ? 80 : slots))" max_connections=300 "$@"; do
		[[ $setting =~ ^[A-Za-z_][A-Za-z0-9_.]*=[^$'\n']*$ ]] || fail "a setting must read NAME=VALUE, not: $setting"
		value=$(printf '%s\n' "${setting#*=}" | sed "s/['\\]/&&/g")
		printf "%s = '%s'\n" "${setting%%=*}" "$value"
	done >>"$home/data/postgresql.conf"

	[[ " $* " != *" huge_pages=on "* ]] || require_huge_pages "$bin" "$home"
	clusters+=("$home")
	cluster_bins+=("$bin")
	if ! (cd "$home" && as_server_user "$bin/pg_ctl" -D "$home/data" -l "$home/server.log" \
		${server_wrapper:+-p "$server_wrapper"} -s -w start </dev/null >/dev/null); then
		tail -n 20 "$home/server.log" >&2
		fail "the server did not start"
	fi
	[ -n "${without_extension:-}" ] || "$bin/psql" -X -q -h "$home" -U postgres -c 'CREATE EXTENSION test_spinlock_contention' ||
		fail "could not create the extension"
	for setting; do require_setting "$bin" "$home" "${setting%%=*}"; done
}

# require_huge_pages BIN_DIRECTORY DIRECTORY: for $copies clusters like this one.
require_huge_pages() {
	local bytes page_kb free needed
	[ -r /proc/meminfo ] || return 0
	bytes=$(cd "$2" && as_server_user "$1/postgres" --single -D "$2/data" -c huge_pages=off -c log_min_messages=debug3 postgres </dev/null 2>&1 |
		sed -n 's/.*IpcMemoryCreate(size=\([0-9]*\)).*/\1/p') || return 0
	read -r page_kb free < <(awk '/^Hugepagesize/ { size = $2 } /^HugePages_Free/ { free += $2 } /^HugePages_Rsvd/ { free -= $2 }
		END { print size ? size : 2048, free + 0 }' /proc/meminfo)
	needed=$((${copies:-1} * (${bytes:-0} / 1024 / page_kb + 1)))
	((needed <= free)) ||
		fail "huge_pages=on needs $needed free huge pages of $page_kb kB for ${copies:-1} cluster(s), and there are $free; as root, raise vm.nr_hugepages by $((needed - free))"
}

# The server takes any name with a dot, whether or not a module reads it.
require_setting() {
	[[ $3 != *.* ]] || "$1/psql" -X -q -At -h "$2" -U postgres -c "DO \$\$ BEGIN LOAD 'test_spinlock_contention'; EXCEPTION WHEN undefined_file THEN END \$\$" \
		-c 'SELECT name FROM pg_settings' | grep -ixF "$3" >/dev/null ||
		fail "no loaded module has the setting $3; check its spelling and shared_preload_libraries"
}

stop_clusters() {
	local i
	for ((i = 0; i < ${#clusters[@]}; i++)); do
		# A stopped postmaster would keep us waiting.
		kill -CONT "$(head -n 1 "${clusters[i]}/data/postmaster.pid" 2>/dev/null)" 2>/dev/null || true
		(cd "${clusters[i]}" && as_server_user "${cluster_bins[i]}/pg_ctl" -D "${clusters[i]}/data" -s -m immediate stop) 2>/dev/null || true
	done
	clusters=()
	cluster_bins=()
}

# Points psql, pgbench and spinbench at the cluster in DIRECTORY.
use_cluster() {
	export PATH="$1:$PATH" PGHOST="$2" PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
}

# start_sandbox [NAME=VALUE...]: all from a bare machine to a cluster in use.
start_sandbox() {
	forget_connection_settings
	make_scratch
	find_postgres
	say "building for $("$PG_CONFIG" --version)"
	copy_sources "$scratch/build"
	install_shadow "$scratch/build" "$PG_CONFIG" "$scratch/root"
	start_cluster "$shadow_bin" "$scratch/cluster" "$@"
	use_cluster "$shadow_bin" "$scratch/cluster"
}
