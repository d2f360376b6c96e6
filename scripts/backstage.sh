#!/usr/bin/env bash
# Installs a real Backstage backend with the packed module in it, and prints its folder.
#
#   TEST_BACKSTAGE=$(scripts/backstage.sh) cargo test --test it backstage
#   scripts/backstage.sh lint    # tsc and eslint on backstage/
#
# Backstage needs Node 22. Where the machine's is older, it comes from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/../backstage"

readonly MODULE=backstage-backend-module-claimdesk
readonly NODE=${XDG_CACHE_HOME:-$HOME/.cache}/claimdesk-ci/node-22
# Inside node_modules, so that the packed module finds Backstage's packages, and linters skip it.
readonly BACKEND=$PWD/node_modules/.backend

if ! node -e 'process.exit(+(parseInt(process.versions.node) < 22))' 2>/dev/null; then
  [[ -x $NODE/bin/node ]] || micromamba create -y -q -p "$NODE" --override-channels -c conda-forge nodejs=22 >&2
  export PATH=$NODE/bin:$PATH
fi

if ! cmp -s package-lock.json node_modules/.installed; then
  npm ci --loglevel error --ignore-scripts --no-audit --no-fund >&2
  cp package-lock.json node_modules/.installed
fi

if [[ ${1:-} == lint ]]; then
  exec npm run --silent lint
fi

rm -rf "$BACKEND" dist
mkdir -p "$BACKEND/node_modules/$MODULE"
npm pack --loglevel error --pack-destination "$BACKEND" >&2
tar -xzf "$BACKEND/$MODULE"-*.tgz --strip-components 1 -C "$BACKEND/node_modules/$MODULE"
cp test/*.mjs "$BACKEND"
# Backstage finds the schema of a module's configuration through the backend's dependencies.
printf '{"name": "backend", "dependencies": {"%s": "*"}}\n' "$MODULE" >"$BACKEND/package.json"
ln -s "$(node -p process.execPath)" "$BACKEND/node"
echo "$BACKEND"
