# Makes the environments that build.sh and try.sh share, in build/dist. They come from conda-forge.
work=$PWD/build/dist
unset PYTHONPATH

if ! command -v micromamba >/dev/null; then
  echo "The packages are built with conda-forge's compiler, which needs micromamba." >&2
  exit 1
fi

# environment NAME PACKAGES...
environment() {
  folder=$work/$1
  shift
  [ "$(cat "$folder/made-from" 2>/dev/null)" != "$*" ] || return 0
  rm -rf "$folder"
  micromamba create --quiet --yes --override-channels -c conda-forge -p "$folder" "$@"
  echo "$*" >"$folder/made-from"
}

# shellcheck disable=SC2046
environment compiler $(sed 's/#.*//' tools/packages/conda-packages.txt)
# A system that runs the packages has only its own descriptions of terminals.
rm -rf "$work/compiler/share/terminfo"
# The oldest that the packages may run with.
environment old-libstdcxx libstdcxx-ng=7.5 libgcc-ng=7.5
for version in 3.11 3.12 3.13; do
  environment "python$version" "python=$version" pip
done
