// Where an Azure container is and how to sign in to it: from its URL, the options, a connection
// string and the environment, in that order.
#pragma once

#include "frazil/fs/credentials.h"
#include "frazil/fs/stores/store_options.h"

namespace frazil {

struct AzureContainer {
  // `url` is "az://container/..." or "abfss://container@account.dfs.core.windows.net/...".
  AzureContainer(const std::string& url, const StorageOptions& given);

  std::string account;
  std::string base;  // Its URL at the service.
  std::string content_type;
  http::Client client;
  // They have one of "account_key", "sas_token" and "bearer_token", or nothing.
  std::shared_ptr<CredentialSource> credentials;
};

}  // namespace frazil
