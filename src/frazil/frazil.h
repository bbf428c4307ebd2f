// Everything that a program needs to use frazil.
#pragma once

#include "frazil/api/batch_stream.h"
#include "frazil/api/callbacks.h"
#include "frazil/api/concat.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/expr.h"
#include "frazil/api/expr_meta.h"
#include "frazil/api/functions.h"
#include "frazil/api/lazy_frame.h"
#include "frazil/api/print_options.h"
#include "frazil/api/scan.h"
#include "frazil/api/series.h"
#include "frazil/base/config.h"
#include "frazil/base/error.h"
#include "frazil/column/arrow_export.h"
#include "frazil/column/arrow_import.h"
#include "frazil/column/categories.h"
