// The interactive shell: line editing, history and completion, through libedit.
#pragma once

#include "shell/session.h"

namespace frazil::shell {

// Returns when the user leaves. An error or Ctrl-C ends only its statement.
void run_prompt(Session& session);

}  // namespace frazil::shell
