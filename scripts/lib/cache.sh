# shellcheck shell=bash
# The cache outside the checkout, and the Python environments that are installed into it.

# shellcheck disable=SC2034  # for the scripts that source this one
cache=${XDG_CACHE_HOME:-$HOME/.cache}/plumbline

# ensure_venv DIR REQUIREMENTS [FINDER]: makes DIR a virtual environment that holds the packages of the file
# REQUIREMENTS. It is made by python3, or by the interpreter that the function FINDER prints.
# The body is a subshell, so that the lock is released on return.
ensure_venv() (
    local dir=$1 requirements=$2 python=python3
    mkdir -p "$(dirname "$dir")"
    exec 9>"$dir.lock"
    flock 9
    venv_is_current "$dir" "$requirements" && return

    [[ $# -lt 3 ]] || python=$("$3") || return
    echo "Installing into $dir: $(grep -v '^#' "$requirements" | paste -sd ' ')"
    "$python" -m venv --clear "$dir"
    "$dir/bin/python3" -m pip install --quiet --only-binary :all: --requirement "$requirements"
    # Written last, so that an interrupted install starts again.
    venv_stamp "$dir" "$requirements" >"$dir/installed"
)

# An upgrade of the system's Python can remove an environment's interpreter, or swap it under its packages.
venv_is_current() {
    [[ -x $1/bin/python3 ]] && venv_stamp "$1" "$2" | cmp --silent - "$1/installed"
}

venv_stamp() {
    "$1/bin/python3" --version
    cat "$2"
}
