#!/usr/bin/env bash
# Drives the console in Chromium, against the binary that `cargo test` or `cargo build` has built.
#
#   scripts/console-test.sh [PLAYWRIGHT ARGUMENTS]
#
#   CHROMIUM       the browser, if it is not `chromium-headless-shell` or `chromium` on the PATH
#   TEST_NO_SKIPS  makes a missing tool a failure
set -euo pipefail
cd "$(dirname "$0")/.."

skip() {
  echo "skipped: the console's tests need $1"
  [[ -z ${TEST_NO_SKIPS:-} ]]
  exit
}
command -v npm >/dev/null || skip npm
command -v "${CHROMIUM:-chromium-headless-shell}" >/dev/null || command -v chromium >/dev/null || skip Chromium
[[ -z ${SKIP_CONSOLE_BUILD:-} ]] || skip "a build without SKIP_CONSOLE_BUILD"

TEST_BINARY=$(realpath "${TEST_BINARY:-${CARGO_TARGET_DIR:-target}/debug/claimdesk}")
export TEST_BINARY
cd web
[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --ignore-scripts --no-audit --no-fund
npm test -- "$@"
