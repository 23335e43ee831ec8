#!/usr/bin/env bash
# Installs Accera into the folder $1. It has no wheels for any Python after 3.10.
set -euo pipefail

generators=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/lib/cache.sh
source "$generators/../lib/cache.sh"

if [[ $(uname -m) != x86_64 ]]; then
    echo "error: Accera has Linux wheels only for x86-64, and this is $(uname -m)." >&2
    exit 1
fi

dir=${1:?name the folder to install into}
own_python=$dir-python

# A name on PATH proves nothing: pyenv's shim is there even if it runs nothing, and Debian packages ensurepip apart.
is_usable() {
    "$1" -c 'import ensurepip, sys; sys.exit(sys.version_info[:2] != (3, 10))' >/dev/null 2>&1
}

find_python() {
    local python tool
    for python in python3.10 python3 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.10*/bin/python3 "$own_python/bin/python3"; do
        is_usable "$python" && echo "$python" && return
    done
    for tool in micromamba mamba conda; do
        command -v "$tool" >/dev/null || continue
        echo "Installing into $own_python, with $tool from conda-forge: python=3.10" >&2
        rm -rf "$own_python"
        "$tool" create --yes --quiet --prefix "$own_python" --override-channels --channel conda-forge python=3.10 >&2 ||
            return
        echo "$own_python/bin/python3"
        return
    done
    echo "error: Accera needs Python 3.10, and there is none, nor micromamba, mamba or conda to get one." >&2
    echo "Install one of those, or put python3.10 on PATH (with pyenv: pyenv install 3.10), and run this again." >&2
    return 1
}

ensure_venv "$dir" "$generators/accera.txt" find_python
