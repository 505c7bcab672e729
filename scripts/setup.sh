# shellcheck shell=bash
# What the scripts share: the checkout as working folder, a cache folder, uv, and conda-forge.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
cache=${XDG_CACHE_HOME:-$HOME/.cache}/longthread
mkdir -p "$cache"

say() { printf '==> %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
give_up() {
  printf '%s\n' "$*" >&2
  exit 1
}

python=${PYTHON:-python3}
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
  give_up "Longthread needs Python 3.11 or newer: put it on PATH as python3, or name it in PYTHON."

# Our own copy, since the user's may be too old.
uv_version=0.13.15
uv=$cache/uv-$uv_version/bin/uv
if ! "$uv" --version >/dev/null 2>&1; then
  say "Installing uv"
  "$python" -m venv --clear "$cache/uv-$uv_version" ||
    give_up "Python cannot make an environment. On Debian and Ubuntu, install python3-venv."
  "$cache/uv-$uv_version/bin/pip" install --quiet --disable-pip-version-check "uv==$uv_version"
fi

# install_into FOLDER WHAT...: an environment with the versions and hashes of requirements.lock.
install_into() {
  [[ -x $1/bin/python ]] || "$uv" venv --quiet --python "$("$python" -c 'import sys; print(sys.executable)')" "$1"
  "$uv" pip install --python "$1/bin/python" --constraints requirements.lock "${@:2}"
}

# Downloads go on beside each other, and beside what the script does next.
downloads=()
meanwhile() {
  "$@" </dev/null >/dev/null &
  downloads+=("$!")
}

wait_for_downloads() {
  local download
  for download in ${downloads[*]:-}; do # to macOS's bash 3.2, an empty array is unset
    wait "$download" || return
  done
}

# from_conda_forge NAME PACKAGE...: installs programs once, and puts them on PATH. Fails without micromamba.
from_conda_forge() {
  local prefix
  prefix=$cache/$1-$(cksum <<<"$*" | cut -d' ' -f1)
  if [[ ! -e $prefix/ready ]]; then
    has micromamba || return
    say "Installing ${*:2}"
    meanwhile create_prefix "$prefix" "${@:2}"
  fi
  PATH=$prefix/bin:$PATH
}

create_prefix() {
  rm -rf "$1" # what an interrupted install left
  # A package cache of its own: installs that share one wait for each other.
  MAMBA_ROOT_PREFIX=$1-packages CONDA_PKGS_DIRS=$1-packages \
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" || return
  rm -rf "$1-packages"
  touch "$1/ready"
}
