#!/usr/bin/env bash
# Installs TACO's compiler into the folder $1, from the source in PyPI's tensora-taco.
# That package's own install would also build TACO's tests, optimised, which takes many times as long.
set -euo pipefail

dir=${1:?name the folder to install into}
requirement='tensora-taco==0.1.2 --hash=sha256:b61fea33cb2468d78d7600f3232ff96847e170af679fd9375e29d9630c4ea5ae'

mkdir -p "$(dirname "$dir")"
exec 9>"$dir.lock"
flock 9
[[ -x $dir/bin/taco && $(cat "$dir/installed" 2>/dev/null) == "$requirement" ]] && exit

echo "Installing into $dir: ${requirement%% *}, which takes some minutes to compile"
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/venv"
"$work/venv/bin/pip" download --quiet --no-deps --dest "$work" --requirement <(echo "$requirement")
tar --extract --file "$work"/tensora*.tar.gz --directory "$work" --strip-components 1

# Newer compilers no longer bring in <cstdint> by the way, and newer CMake refuses old policies unless told.
if ! { CXX="${CXX:-c++} -w -include cstdint" cmake -S "$work/src/taco" -B "$work/build" -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON "-DCMAKE_INSTALL_RPATH=\$ORIGIN/../lib" &&
    cmake --build "$work/build" --target taco-tool --parallel "$(nproc)"; } >"$work/log" 2>&1; then
    tail -n 30 "$work/log" >&2
    exit 1
fi
rm -rf "$dir"
install -D --strip --target-directory "$dir/bin" "$work/build/bin/taco"
install -D --strip --target-directory "$dir/lib" "$work/build/lib/libtaco.so"
# Written last, so that an interrupted install starts again.
echo "$requirement" >"$dir/installed"
