// Signing in to AWS as its own tools do. The first of these that is there counts:
//
// 1. Keys in the options, or the profile that they name.
// 2. Keys in the environment.
// 3. The environment's profile: its keys, role, process or single sign-on.
// 4. A web identity, as Kubernetes gives.
// 5. The credentials of a container, and then those of an EC2 instance.
//
// With none, requests are not signed. The option `role_arn` is then assumed with what was found.
#pragma once

#include "frazil/fs/credentials.h"
#include "frazil/fs/stores/store_options.h"

namespace frazil {

// It makes no request until the source is asked.
std::shared_ptr<CredentialSource> aws_credentials(const StoreOptions& options);

}  // namespace frazil
