// The shared library hides every symbol that is not marked with this macro. Mark what an installed
// header declares, and what src/binding uses. See "Exported symbols" in docs/contributing.md.
#pragma once

#define FRAZIL_EXPORT [[gnu::visibility("default")]]
