// The module frazil._parquet, which only loads libparquet before frazil._core does.
//
// pyarrow's libparquet exports its own version of simdjson. Loaded for frazil._core, it would bind
// to ours instead, and a pyarrow of the same version shares the library once it is loaded.

#include <Python.h>

PyMODINIT_FUNC PyInit__parquet() {  // NOLINT(readability-identifier-naming)
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "_parquet"};
  return PyModuleDef_Init(&definition);
}
