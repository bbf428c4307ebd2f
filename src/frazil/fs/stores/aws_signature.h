// Version 4 of AWS's request signatures.
#pragma once

#include "frazil/fs/credentials.h"
#include "frazil/fs/http/transfer.h"

namespace frazil {

struct SignatureScope {
  std::string region;
  std::string service;
};

// Adds the headers that sign a request, whose URL has its query as encode_query() spells it.
// `body_hash` is in hexadecimal, or "UNSIGNED-PAYLOAD".
void sign_for_aws(http::Request& request, const std::string& body_hash, const SignatureScope& scope,
                  const Credentials& credentials);

}  // namespace frazil
