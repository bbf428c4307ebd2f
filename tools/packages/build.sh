#!/bin/sh
# Builds the sdist into dist, and from that the wheels and the tar file, with one compile of the engine.
set -eu
. tools/packages/tools.sh
platform=manylinux_2_28_x86_64
compiler=$work/compiler
export PATH="$compiler/bin:$PATH"

python=$work/python3.12/bin/python
"$python" -m pip install --quiet --root-user-action ignore auditwheel abi3audit
# Both Pythons share one copy of these, since scikit-build-core starts afresh if it has moved.
export PYTHONPATH="$work/backend"
"$python" -m pip install --quiet --root-user-action ignore --upgrade --target "$PYTHONPATH" \
  build scikit-build-core "$(grep '^nanobind' requirements-dev.txt)"

# conda-forge's minizip is another library of that name, which needs OpenSSL. Debian's is zlib's.
minizip=$work/minizip/usr
if [ ! -d "$minizip" ]; then
  mkdir -p "$work/minizip"
  library=$(apt-cache depends libminizip-dev | grep -o 'libminizip1.*')
  (cd "$work/minizip" && apt-get download libminizip-dev "$library" &&
    for archive in *.deb; do dpkg -x "$archive" .; done)
fi

rm -rf dist "$work/plain" "$work/unpacked"
"$python" -m build --sdist --no-isolation --skip-dependency-check --outdir dist .
release=$(basename dist/*.tar.gz .tar.gz)
# Files that have not changed keep their times, so that a second run compiles little.
mkdir -p "$work/unpacked"
tar -x -m -f "dist/$release.tar.gz" -C "$work/unpacked" --strip-components 1
(cd "$work/unpacked" && find . -type f | while read -r file; do
  ! cmp -s "$file" "../source/$file" || touch -r "../source/$file" "$file"
done)
rm -rf "$work/source"
mv "$work/unpacked" "$work/source"

export CXX=x86_64-conda-linux-gnu-g++ CXXFLAGS="-ffile-prefix-map=$work/="
# conda's compiler would add its own folder to every RPATH.
sed -i 's/-rpath [^ }]*//' "$compiler"/lib/gcc/*/*/specs
# What the old libstdc++ lacks is linked in from the new one, and hidden.
libraries="$work/old-libstdcxx/lib/libstdc++.so.6 $($CXX -print-file-name=libstdc++.a) -pthread"
for version in 3.11 3.12; do
  "$work/python$version/bin/python" -m build --wheel --no-isolation --skip-dependency-check \
    --outdir "$work/plain" -C build-dir="$work/objects" \
    -C cmake.define.CMAKE_PREFIX_PATH="$compiler" \
    -C cmake.define.CMAKE_BUILD_RPATH="$compiler/lib" \
    -C cmake.define.CMAKE_CXX_STANDARD_LIBRARIES="-Wl,--exclude-libs,libstdc++.a $libraries" \
    -C cmake.define.FRAZIL_minizip_INCLUDE="$minizip/include" \
    -C cmake.define.FRAZIL_minizip_LIBRARY="$minizip/lib/x86_64-linux-gnu/libminizip.so" \
    -C cmake.define.FRAZIL_BUNDLE_CURL=OFF -C cmake.define.FRAZIL_MOLD= \
    "$work/source"
done

"$python" -m auditwheel repair --only-plat --plat $platform --wheel-dir dist "$work"/plain/*.whl
"$python" -m abi3audit --strict dist/*abi3*.whl

rm -rf "${work:?}/$release"
cmake --install "$work/objects" --component cpp --strip --prefix "$work/$release" >/dev/null
tar -c -z -f "dist/$release-linux-x86_64.tar.gz" --owner 0 --group 0 -C "$work" "$release"
ls -l dist
