# shellcheck shell=bash
# What every tool needs: messages, a scratch directory, a cache, clean-up.

tool=${0##*/}

# A closed standard descriptor would go to the next file or socket that is opened.
{ true 3>&1; } 2>/dev/null || exec >/dev/null
true 3>&2 || exec 2>/dev/null
cleanups=()

say() { printf '%s: %s\n' "$tool" "$*" >&2; }

# The status is spinbench's for an error: 1 and 125 are verdicts.
fail() {
	say "error: $*"
	exit 255
}

# Prints the comment at the head of the running script.
usage() { sed -n '/^# shellcheck/d; 2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

cpu_count() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

have() { command -v "$1" >/dev/null; }

# A filter for what goes into a report, which is public: a path may name a user.
without_paths() { sed -E 's|/[^ :,]*/[^ :,]*|...|g'; }

# PostgreSQL refuses to run as root.
as_server_user() {
	if [ "$(id -u)" != 0 ]; then
		"$@"
	elif have setpriv; then
		setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups env HOME="$scratch" "$@"
	else
		sudo -E -u nobody env HOME="$scratch" PATH="$PATH" "$@"
	fi
}

give_to_server_user() {
	[ "$(id -u)" != 0 ] || chown -R nobody "$@"
}

# Ends what quietly() has under way, and all that it has started.
end_jobs() {
	local job try
	for job in "$scratch"/job.*; do
		[ -e "$job" ] || continue
		kill -TERM -- "-${job##*.}" 2>/dev/null || continue
		for ((try = 0; try < 20; try++)); do kill -0 -- "-${job##*.}" 2>/dev/null && sleep 0.05; done
		kill -KILL -- "-${job##*.}" 2>/dev/null || true
	done
}

clean_up() {
	local step
	trap '' INT TERM HUP PIPE
	end_jobs
	for step in ${cleanups[@]+"${cleanups[@]}"}; do "$step" || true; done
	rm -rf "$scratch"
}

# Sets $scratch, which is removed however the tool ends.
make_scratch() {
	local parent=${TMPDIR:-/tmp}

	# make cannot take spaces, and a socket's path must be short.
	case $parent in *[!A-Za-z0-9_./-]* | [!/]*) parent=/tmp ;; esac
	[ ${#parent} -le 50 ] && scratch=$parent && as_server_user test -x "$parent" || parent=/tmp
	scratch=$(mktemp -d "${parent%/}/spin.XXXXXX")
	trap clean_up EXIT
	trap 'exit 130' INT
	trap 'exit 143' TERM HUP PIPE
	chmod 711 "$scratch"
	umask 022
}

# Sets $cache, a folder that outlives the tool.  It is not under $HOME, which
# the user that runs the servers may be unable to enter.
make_cache() {
	cache=${SPINLOCK_CACHE:-/var/tmp/test_spinlock_contention-$(id -u)}
	[[ $cache =~ ^/[A-Za-z0-9_./-]*$ ]] || fail "SPINLOCK_CACHE must be an absolute path of letters, digits and _./-, not: $cache"
	(umask 022 && mkdir -p "$cache") || fail "could not make the cache $cache"
	[[ -O $cache && ! -L $cache ]] || fail "the cache $cache is not a folder of yours; set SPINLOCK_CACHE"
}

# quietly LOG COMMAND...: shows the output only if the command fails.
#
# The shell obeys no signal while a command runs in front.  So this one runs
# behind, in a process group of its own that clean_up() can end.
quietly() {
	local log=$1 job status=0
	shift
	set -m
	"$@" </dev/null >"$log" 2>&1 &
	job=$!
	set +m
	touch "$scratch/job.$job"
	wait "$job" || status=$?
	rm "$scratch/job.$job"
	[ "$status" = 0 ] || tail -n "${log_lines:-40}" "$log" >&2
	return "$status"
}

# Runs a command such that a signal to us alone reaches it, and it ends first.
run_in_front() {
	local status=0 child

	# A terminal sends Ctrl-C to it directly, and an interactive psql carries on.
	(trap - INT QUIT && exec "$@") <&0 &
	child=$!
	trap 'kill -TERM $child 2>/dev/null' INT TERM HUP
	[ ! -t 0 ] || trap : INT
	while wait $child && status=0 || status=$?; kill -0 $child 2>/dev/null; do :; done
	trap 'exit 130' INT
	trap 'exit 143' TERM HUP
	return "$status"
}

# take_time_budget ARGUMENT...: sets $time_budget to the seconds of any
# --time-budget among them, and $other_arguments to the rest.
# shellcheck disable=SC2034
take_time_budget() {
	local text
	other_arguments=()
	time_budget=
	while [ $# -gt 0 ] && [ "$1" != -- ]; do
		case $1 in
		--time-budget=*) text=${1#*=} ;;
		--time-budget) text=${2:-} && shift $(($# > 1)) ;;
		*) other_arguments+=("$1") && shift && continue ;;
		esac
		shift
		[[ $text =~ ^([0-9]{1,6}(\.[0-9]+)?)\ *(s|m|min|h)?$ ]] ||
			fail "--time-budget must be a time such as 90s, 10min or 1h, not \"$text\""
		time_budget=$(awk -v n="${BASH_REMATCH[1]}" -v unit="${BASH_REMATCH[3]}" \
			'BEGIN { printf "%d", n * (unit == "h" ? 3600 : unit ~ /^m/ ? 60 : 1) }')
	done
	other_arguments+=("$@")
}

# Prints the seconds for a whole command: under two minutes, unless the set-up
# was slow.  Each round starts its workers afresh, so many CPUs need longer.
usual_time_budget() {
	local cpus
	cpus=$(cpu_count)
	echo $(((SECONDS < 45 ? 115 : SECONDS + 70) + (cpus > 16 ? 2 * (cpus - 16) : 0)))
}

# Sets the array $budget to spinbench's option for what is left of $time_budget.
# shellcheck disable=SC2034
budget_option() {
	budget=()
	[ -n "$time_budget" ] || return 0
	((time_budget > SECONDS + 3)) || fail "--time-budget is too short: the set-up alone took $SECONDS s"
	budget=("--time-budget=$((time_budget - SECONDS - 3))")
}
