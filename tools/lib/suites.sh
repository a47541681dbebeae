# shellcheck shell=bash disable=SC2154
# Runs test suites and counts.  One that is skipped or runs nothing has failed.

passed=0
failed=0

# count_suite NAME STATUS PASSED FAILED
count_suite() {
	passed=$((passed + $3))
	failed=$((failed + $4))
	if [ "$4" = 0 ] && { [ "$2" != 0 ] || [ "$3" = 0 ]; }; then
		say "$1 failed, or ran nothing"
		failed=$((failed + 1))
	fi
}

# check NAME COMMAND...: one test.
check() {
	local name=$1
	shift
	if "$@"; then
		echo "ok - $name"
		passed=$((passed + 1))
	else
		echo "not ok - $name"
		failed=$((failed + 1))
	fi
}

# regression_suite BUILD_DIRECTORY COMMAND...: the command runs pg_regress.
regression_suite() {
	local build=$1 log=$scratch/regress.log status=0
	shift
	"$@" 2>&1 | tee "$log" || status=$?
	[ "$status" = 0 ] || cat "$build/regression.diffs" || true
	count_suite pg_regress "$status" "$(grep -cE '^ok |[.]{3} ok' "$log")" "$(grep -cE '^not ok |[.]{3} FAILED' "$log")"
}

# tap_suite COMMAND...: the command runs "prove --verbose".
tap_suite() {
	local log=$scratch/prove.log status=0
	"$@" 2>&1 | tee "$log" | awk '!/^(ok [0-9]|1[.][.][0-9]+$)/ { print; fflush() }' || status=$?
	count_suite prove "$status" "$(grep -c '^ok [0-9]' "$log")" "$(grep -ciE '^not ok [0-9]|^ok .*# skip|^1[.][.]0|skipped:' "$log")"
}

finish_suites() {
	echo "$passed passed, $failed failed"
	[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
}
