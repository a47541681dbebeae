# shellcheck shell=bash disable=SC2154
# For the stages that try the scripts as a user would.

# exits STATUS COMMAND...: keeps the output for "has" and "lacks".
exits() {
	local status=0
	"${@:2}" >"$scratch/out" 2>&1 </dev/null || status=$?
	[ "$status" = "$1" ] || { cat "$scratch/out" && false; }
}

has() { grep -qE -- "$1" "$scratch/out" || { cat "$scratch/out" && false; }; }
lacks() { ! grep -E -- "$1" "$scratch/out"; }

# As "has", wherever the lines are broken.
says() { tr -s ' \n' ' ' <"$scratch/out" | grep -qE -- "$1" || { cat "$scratch/out" && false; }; }

nothing_left() { [ -z "$(ls -A "$TMPDIR")" ] && ! pgrep -f "$TMPDIR/" >/dev/null; }

# Another stage may have workers too, but in another folder.
workers_run() { pgrep -f 'test_spinlock_contention worker' | xargs -r pwdx 2>/dev/null | grep -F "$TMPDIR/" >/dev/null; }

# obeys STATUS SIGNAL GROUP CONDITION COMMAND...: signals the command once the
# condition holds.  GROUP is "-" for its process group, as with Ctrl-C, or empty.
obeys() {
	local job status=0 try

	# A CI job in the background inherits an ignored SIGINT, which no script can trap.
	set -m
	env --default-signal=INT "${@:5}" >"$scratch/out" 2>&1 </dev/null &
	job=$!
	set +m
	for ((try = 0; try < 1200; try++)); do
		! "$4" || break
		sleep 0.1
	done
	sleep 1
	kill "-$2" -- "$3$job"
	SECONDS=0
	wait "$job" || status=$?
	[ "$status" = "$1" ] && ((SECONDS < 10))
}
