#!/usr/bin/env bash
# Fetches GitHub's own descriptions of its APIs, unless an earlier run has, and prints their folder.
# The tests check the traffic of their stand-in for GitHub against them:
#
#   TEST_GITHUB_API=$(scripts/github-api.sh) cargo nextest run forges
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
. scripts/tools.sh

readonly REST=24.0.0 GRAPHQL_SCHEMA=16.0.0 GRAPHQL=16.11.0
readonly TRIM=$PWD/scripts/trim-openapi.mjs
readonly FOLDER=$TOOL_CACHE/github-api-$REST-$GRAPHQL_SCHEMA-$GRAPHQL-trimmed

if [[ ! -d $FOLDER ]]; then
  mkdir -p "$(dirname "$FOLDER")"
  work=$(mktemp -d "$FOLDER.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  (
    cd "$work"
    # Only two files are kept, since the whole package unpacks to hundreds of megabytes.
    archive=$(npm pack --loglevel error "@octokit/openapi@$REST")
    tar -xzf "$archive" --strip-components 2 package/generated/{api.github.com,ghes-3.19}.json
    rm "$archive"
    node "$TRIM" ./*.json
    npm install --loglevel error --prefix . --ignore-scripts --no-audit --no-fund \
      "@octokit/graphql-schema@$GRAPHQL_SCHEMA" "graphql@$GRAPHQL"
  ) >&2
  [[ -d $FOLDER ]] || mv "$work" "$FOLDER"
fi
echo "$FOLDER"
