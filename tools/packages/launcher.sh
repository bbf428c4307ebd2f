#!/bin/sh
# A wheel's `frazil` command. It runs the program in the package's folder, without starting Python.
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) prefix=${self%/*}/.. ;; *) prefix=.. ;; esac
# The second place is that of `pip install --target`.
for program in "$prefix"/lib*/python3*/*-packages/frazil/frazil "$prefix"/frazil/frazil; do
  [ ! -f "$program" ] || exec "$program" "$@"
done
echo "frazil: its Python package is not installed under $prefix" >&2
exit 2
