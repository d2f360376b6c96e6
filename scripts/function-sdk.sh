#!/usr/bin/env bash
# Installs Crossplane's Python SDK for functions, unless an earlier run has, and prints the Python
# that has it. The tests of previews serve a function with it:
#
#   TEST_FUNCTION_PYTHON=$(scripts/function-sdk.sh) cargo nextest run previews
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
. scripts/tools.sh

from_pypi crossplane-function-sdk-python 0.15.1
echo "$PYPI_BIN/python"
