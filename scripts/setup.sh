# shellcheck shell=bash
# What the scripts share: the checkout as working folder, a cache folder, and uv.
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
