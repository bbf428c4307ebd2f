#!/bin/sh
# Installs what is missing of the system packages, and the development tools into .venv.
set -eu
PYTHON=${PYTHON:-python3}

needed=""
command -v g++ >/dev/null || needed="g++"
[ -d /usr/share/zoneinfo/Europe ] || needed="$needed tzdata"
"$PYTHON" -c "import ensurepip, sysconfig; open(sysconfig.get_path('include') + '/Python.h')" \
  2>/dev/null || needed="$needed python3-dev python3-venv"

# The build can unpack the libraries for itself, and the tests that start PostgreSQL are skipped
# without it, so these are installed only where that asks for nothing.
wanted=""
for package in libabsl-dev libcli11-dev libcurl4-openssl-dev libedit-dev libexpat1-dev libfmt-dev \
  libgtest-dev libhwy-dev liblzma-dev libmd-dev libminizip-dev libre2-dev libutf8proc-dev; do
  dpkg -s "$package" >/dev/null 2>&1 || wanted="$wanted $package"
done

ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || wanted="$wanted postgresql"

if command -v apt-get >/dev/null; then
  sudo=""
  if [ "$(id -u)" != 0 ]; then
    sudo=sudo
    [ -n "$needed" ] || wanted=""
  fi
  if [ -n "$needed$wanted" ]; then
    $sudo apt-get update -qq
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
      $needed $wanted
  fi
elif [ -n "$needed" ]; then
  echo "Install this system's counterparts of these Debian packages: $needed$wanted" >&2
  exit 1
fi

if [ ! -x .venv/bin/python ]; then
  "$PYTHON" -m venv .venv
  # So that .venv/bin/python imports the checkout.
  packages=$(.venv/bin/python -c "import sysconfig; print(sysconfig.get_path('purelib'))")
  echo "$PWD/python" >"$packages/frazil.pth"
fi
.venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -r requirements-dev.txt
