# shellcheck shell=bash disable=SC2154,SC2034
# Many clusters for the two sides of a comparison, each laid out differently.
#
# The caller sets $instances, $scale, $for_pgbench (0 or 1) and the arrays
# $baseline_settings and $candidate_settings.

connections=()

# Builds once for each installation.  Sets $pg_config, $build, $shadow_bin and
# $without_extension: pgbench needs no more than the server.
prepare_installation() {
	pg_config=$1
	build=$scratch/build-$(cksum <<<"$pg_config" | cut -d ' ' -f 1)
	shadow_bin=$build/root$("$pg_config" --bindir)
	if [ ! -d "$build" ]; then
		copy_sources "$build"
		if ((for_pgbench)) && ! log_lines=0 quietly "$build/make.log" make_in "$build" "$pg_config" all-lib; then
			say "the extension does not build for $("$pg_config" --version), so that side goes without"
			touch "$build/without"
			log_lines=0 quietly "$build/make.log" make_in "$build" "$pg_config" install-client "DESTDIR=$build/root" || true
			make_shadow "$pg_config" "$build/root"
		else
			install_shadow "$build" "$pg_config" "$build/root"
		fi
	fi
	without_extension=$([ ! -e "$build/without" ] || echo yes)
}

# relink_module DIRECTORY: puts it there, with its objects in a random order.
relink_module() {
	mkdir "$1"
	[ -z "$without_extension" ] || return 0
	rm -f "$build"/test_spinlock_contention.{so,dylib}
	quietly "$build/make.log" make_in "$build" "$pg_config" "LINK_ORDER=$RANDOM" all-lib || fail "linking failed"
	find "$build" -maxdepth 1 \( -name '*.so' -o -name '*.dylib' \) -exec cp {} "$1" \;
}

load_tables() {
	quietly "$scratch/pgbench.log" "$shadow_bin/pgbench" -h "$1" -U postgres -i -q -s "$scale" postgres || fail "pgbench -i failed"
	"$shadow_bin/psql" -X -q -h "$1" -U postgres -c 'CHECKPOINT' -c 'CREATE EXTENSION pg_prewarm' \
		-c "SELECT pg_prewarm(oid) FROM pg_class WHERE relname LIKE 'pgbench%'" >/dev/null ||
		say "could not prewarm the tables; the warm-up runs have to do"
}

# start_instance ROLE NUMBER PG_CONFIG [SERVER_BINARY]
start_instance() {
	local home=$scratch/$1$2 settings=() server_wrapper='' copies=$((instances - $2))
	prepare_installation "$3"
	relink_module "$home-lib"
	[ -z "${4:-}" ] || cp "$4" "${server_wrapper:=$shadow_bin/postgres-$1$2}"
	((!for_pgbench)) || settings=("shared_buffers=$((128 + 16 * scale))MB" "max_connections=$(room_for "${most_clients:-0}" 300)")
	if [ "$1" = baseline ]; then
		settings+=(${baseline_settings[@]+"${baseline_settings[@]}"})
	else
		settings+=(${candidate_settings[@]+"${candidate_settings[@]}"})
	fi
	[[ " ${baseline_settings[*]-} " != *" huge_pages=on "* || " ${candidate_settings[*]-} " != *" huge_pages=on "* ]] ||
		copies=$((2 * instances - ${#connections[@]}))
	start_cluster "$shadow_bin" "$home" "dynamic_library_path=$home-lib:\$libdir" ${settings[@]+"${settings[@]}"}
	((!for_pgbench)) || load_tables "$home"
	connections+=("--$1=host=$home port=5432 user=postgres dbname=postgres")
}

# Neither side may always start first, or it would get all the early memory.
roles_in_any_order() { ((RANDOM % 2)) && echo baseline candidate || echo candidate baseline; }

check_instances_and_scale() {
	[[ $instances =~ ^[1-9][0-9]?$ && $instances -le 32 ]] || fail "--instances must be from 1 to 32"
	[[ $scale =~ ^[1-9][0-9]{0,4}$ ]] || fail "--scale must be from 1 to 99999"
}
