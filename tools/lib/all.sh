# shellcheck shell=bash source-path=SCRIPTDIR
# The shell library behind tools/, bench/ and .ci/.

. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
. "$project/tools/lib/install.sh"
. "$project/tools/lib/cluster.sh"
. "$project/tools/lib/suites.sh"
