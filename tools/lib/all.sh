# shellcheck shell=bash
# The shell library behind tools/, bench/ and .ci/.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# shellcheck source=tools/lib/common.sh
. "$project/tools/lib/common.sh"
# shellcheck source=tools/lib/packages.sh
. "$project/tools/lib/packages.sh"
# shellcheck source=tools/lib/install.sh
. "$project/tools/lib/install.sh"
# shellcheck source=tools/lib/cluster.sh
. "$project/tools/lib/cluster.sh"
# shellcheck source=tools/lib/instances.sh
. "$project/tools/lib/instances.sh"
# shellcheck source=tools/lib/suites.sh
. "$project/tools/lib/suites.sh"
