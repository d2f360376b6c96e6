# shellcheck shell=bash
# For scripts that need a program which the machine may lack. Each `need` function does nothing if
# it is there, and otherwise installs it from Debian or conda-forge, or says why it cannot and fails.

TOOL_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/claimdesk-ci
# Last, so that they only supply what the machine lacks. Another process may be installing them.
for tools in docker-compose/bin promtool/usr/bin; do
  [[ :$PATH: == *":$TOOL_CACHE/$tools:"* ]] || export PATH=$PATH:$TOOL_CACHE/$tools
done

has() { command -v "$1" >/dev/null; }
has_chromium() { has "${CHROMIUM:-chromium-headless-shell}" || has chromium; }

# Installs a package unless an earlier run has, and puts it first on the PATH.
from_conda() { # PROGRAM PACKAGE
  local prefix=$TOOL_CACHE/$1
  if [[ ! -x $prefix/bin/$1 ]]; then
    has micromamba || { echo "Install $1, or micromamba to get $2 from conda-forge." >&2 && return 1; }
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$2" >&2 || return
  fi
  export PATH=$prefix/bin:$PATH
}

# Installs a package into an environment of its own, unless an earlier run has. Sets PYPI_BIN.
from_pypi() { # PACKAGE VERSION
  local prefix=$TOOL_CACHE/$1-$2
  # shellcheck disable=SC2034 # for the caller
  PYPI_BIN=$prefix/bin
  [[ ! -e $prefix/installed ]] || return 0
  python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
    from_conda python3 python=3.12 || return
  python3 -m venv "$prefix" && "$prefix/bin/pip" install -q "$1==$2" >&2 && touch "$prefix/installed"
}

from_debian() { # PACKAGE...
  { has apt-get && ((EUID == 0)); } || { echo "Install these, as Debian calls them: $*" >&2 && return 1; }
  { apt-get update -qq && apt-get install -qqy --no-install-recommends "$@"; } >&2
}

need() { # PROGRAM [PACKAGE]
  has "$1" || from_conda "$1" "${2:-$1}"
}

need_compilers() {
  { has cc && has make && has perl; } || from_debian build-essential perl || return
  need cargo rust=1.95
}

need_node() {
  { has npm && node -e 'process.exit(+(parseInt(process.versions.node) < 22))'; } || from_conda node nodejs=22
}

need_npm_packages() { # FOLDER
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  (cd "$1" && npm ci --loglevel error --ignore-scripts --no-audit --no-fund >&2 &&
    cp package-lock.json node_modules/.installed)
}

# Unpacked only, since installing the package would start a Prometheus.
need_promtool() (
  has promtool && return
  has apt-get || { echo "Install promtool." >&2 && return 1; }
  ((EUID != 0)) || apt-get update -qq >&2
  mkdir -p "$TOOL_CACHE/promtool" && cd "$TOOL_CACHE/promtool" &&
    { apt-get download -qq promtool 2>/dev/null || apt-get download -qq prometheus; } >&2 && dpkg -x prom*.deb .
)
