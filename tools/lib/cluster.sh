# shellcheck shell=bash disable=SC2154,SC2034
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

# largest_of OPTION ARGUMENT...: prints the largest number in that option's list, or 0.
largest_of() {
	printf '%s\n' "${@:2}" | awk -F '[=, ]+' -v option="$1" '
		$1 == option || previous == option { for (i = 1; i <= NF; i++) if ($i ~ /^[0-9]+$/ && $i + 0 > most) most = $i + 0 }
		{ previous = $0 } END { print (most > 100000 ? 0 : most + 0) }'
}

# size_clusters_for SPINBENCH_ARGUMENT...: makes room for the workers and clients asked for.
size_clusters_for() {
	most_workers=$(largest_of --workers "$@")
	most_clients=$(largest_of --clients "$@")
}

# room_for COUNT LEAST: enough for that count, and for the defaults on this machine.
room_for() { printf '%s\n' $(($1 + 16)) $((4 * $(cpu_count) + 16)) "$2" | sort -n | tail -n 1; }

# start_cluster BIN_DIRECTORY DIRECTORY [NAME=VALUE...]
# Connect with host=DIRECTORY user=postgres dbname=postgres.
start_cluster() {
	local bin=$1 home=$2 setting value
	shift 2
	mkdir -m 700 "$home"
	give_to_server_user "$home"
	(cd "$home" && quietly "$home/initdb.log" as_server_user "$bin/initdb" -D "$home/data" \
		-U postgres -A trust -E UTF8 --no-locale --no-sync) || fail "initdb failed"

	for setting in listen_addresses= "unix_socket_directories=$home" port=5432 fsync=off autovacuum=off \
		"max_worker_processes=$(room_for "${most_workers:-0}" 80)" max_connections=300 "$@"; do
		[[ $setting =~ ^[A-Za-z_][A-Za-z0-9_.]*=[^$'\n']*$ ]] || fail "a setting must read NAME=VALUE, not: $setting"
		value=$(printf '%s\n' "${setting#*=}" | sed "s/['\\]/&&/g")
		printf "%s = '%s'\n" "${setting%%=*}" "$value"
	done >>"$home/data/postgresql.conf"

	[[ " $* " != *" huge_pages=on "* ]] || require_huge_pages "$bin" "$home"
	launch_cluster "$bin" "$home"
	[ -n "${without_extension:-}" ] || "$bin/psql" -X -q -h "$home" -U postgres -c 'CREATE EXTENSION test_spinlock_contention' ||
		fail "could not create the extension"
	for setting; do require_setting "$bin" "$home" "${setting%%=*}"; done
}

# launch_cluster BIN_DIRECTORY DIRECTORY: one that exists, and is stopped.
launch_cluster() {
	clusters+=("$2")
	cluster_bins+=("$1")
	if ! (cd "$2" && as_server_user "$1/pg_ctl" -D "$2/data" -l "$2/server.log" \
		${server_wrapper:+-p "$server_wrapper"} -s -w start </dev/null >/dev/null); then
		tail -n 20 "$2/server.log" >&2
		fail "the server did not start"
	fi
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
