// How the command reads the files that it is given.
#pragma once

#include "frazil/api/scan.h"

namespace frazil::shell {

using Paths = std::vector<std::string>;

struct Reading {
  // Sets one of Python's keywords of `scan_csv`, from "name=value". Throws ArgumentError.
  void set(const std::string& option);

  // "-" is standard input.
  static Inputs inputs(const Paths& paths);
  LazyFrame scan(const Paths& paths) const { return frazil::scan(inputs(paths), files, csv); }

  // For work that shows nothing until it has read all rows. If a late value does not fit the types
  // of the sample, it is done again with types from all of them.
  void widening(const Paths& paths, const std::function<void(const Reading&)>& work) const;

  ScanOptions files;
  CsvOptions csv;
};

}  // namespace frazil::shell
