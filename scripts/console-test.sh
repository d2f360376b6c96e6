#!/usr/bin/env bash
# Drives the console in Chromium, against the binary that `scripts/test` or `cargo build` has built.
#
#   scripts/console-test.sh [PLAYWRIGHT ARGUMENTS]
#
#   CHROMIUM       the browser, if it is not `chromium-headless-shell` or `chromium` on the PATH
#   TEST_NO_SKIPS  makes a missing tool a failure
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
. scripts/tools.sh

skip() {
  echo "skipped: the console's tests need $1" | tee -a "${TEST_SKIPS:-/dev/null}"
  [[ -z ${TEST_NO_SKIPS:-} ]]
  exit
}
has npm || skip npm
has_chromium || skip Chromium
[[ -z ${SKIP_CONSOLE_BUILD:-} ]] || skip "a build without SKIP_CONSOLE_BUILD"

TEST_BINARY=$(realpath "${TEST_BINARY:-${CARGO_TARGET_DIR:-target}/debug/claimdesk}")
export TEST_BINARY
need_npm_packages web
cd web
npm test -- "$@"
