#include "frazil/fs/stores/azure_account.h"

#include <cerrno>
#include <sstream>

#include "frazil/base/ascii.h"
#include "frazil/base/check.h"
#include "frazil/fs/stores/http_store.h"
#include "frazil/fs/stores/sign_in.h"
#include "frazil/text/byte_coding.h"

namespace frazil {
namespace {

using http::variable;

// The account of Azure's emulator, whose key Microsoft publishes.
constexpr const char* kEmulatorAccount = "devstoreaccount1";
constexpr const char* kEmulatorKey =
    "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==";

void add_connection_string(const std::string& text, StoreOptions& options) {
  std::map<std::string, std::string> fields;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, ';');) {
    const size_t mark = part.find('=');
    fields[ascii_lower(http::without_blanks(part.substr(0, mark)))] = part.substr(mark + 1);
  }
  options.fill("account_name", {fields["accountname"]});
  options.fill("account_key", {fields["accountkey"]});
  options.fill("sas_token", {fields["sharedaccesssignature"]});
  options.fill("use_emulator", {fields["usedevelopmentstorage"]});
  options.fill("endpoint", {fields["blobendpoint"]});
  if (fields["endpointsuffix"].empty()) return;
  options.fill("account_host", {fields["accountname"] + ".blob." + fields["endpointsuffix"]});
}

std::shared_ptr<CredentialSource> service_principal(const StoreOptions& options) {
  const std::string url =
      options.endpoint(variable("AZURE_AUTHORITY_HOST", "login.microsoftonline.com"),
                       "authority_host") +
      "/" + percent_encode(options.text("tenant_id")) + "/oauth2/v2.0/token";
  const http::Query form = {{"grant_type", "client_credentials"},
                            {"client_id", options.text("client_id")},
                            {"client_secret", options.text("client_secret")},
                            {"scope", "https://storage.azure.com/.default"}};
  const auto ask = [url, form, client = options.client()] {
    const std::string service = http::origin_of(url);
    auto answer = json_fields(ask_service(form_request(url, form, client), service));
    if (answer["access_token"].empty()) {
      throw IoError(fmt::format("'{}' gave no token", service), EACCES);
    }
    const size_t seconds = http::parse_count(answer["expires_in"]).value_or(0);
    return Credentials{{{"bearer_token", answer["access_token"]}},
                       static_cast<double>(std::time(nullptr) + seconds)};
  };
  return CredentialSource::shared(url + "\n" + http::encode_query(form), ask);
}

std::shared_ptr<CredentialSource> secret_among(const StoreOptions& options) {
  for (const char* name : {"bearer_token", "account_key", "sas_token"}) {
    if (!options.text(name).empty()) return CredentialSource::fixed({{name, options.text(name)}});
  }
  return options.text("client_secret").empty() ? nullptr : service_principal(options);
}

std::shared_ptr<CredentialSource> azure_credentials(const StorageOptions& given,
                                                    StoreOptions options) {
  if (options.flag("skip_signature")) return CredentialSource::fixed({});
  if (auto provider = given_provider(given)) return provider;
  options.fill("tenant_id", {variable("AZURE_STORAGE_TENANT_ID"), variable("AZURE_TENANT_ID")});
  options.fill("client_id", {variable("AZURE_STORAGE_CLIENT_ID"), variable("AZURE_CLIENT_ID")});
  if (auto secret = secret_among(options)) return secret;
  options.fill("account_key", {variable("AZURE_STORAGE_ACCOUNT_KEY"), variable("AZURE_STORAGE_KEY"),
                               variable("AZURE_STORAGE_ACCESS_KEY"),
                               options.flag("use_emulator") ? kEmulatorKey : ""});
  options.fill("sas_token",
               {variable("AZURE_STORAGE_SAS_TOKEN"), variable("AZURE_STORAGE_SAS_KEY")});
  options.fill("client_secret",
               {variable("AZURE_STORAGE_CLIENT_SECRET"), variable("AZURE_CLIENT_SECRET")});
  if (auto provider = host_credentials("default", given)) return provider;
  if (auto secret = secret_among(options)) return secret;
  if (auto provider = host_credentials("az", given)) return provider;
  return CredentialSource::fixed({});
}

}  // namespace

AzureContainer::AzureContainer(const std::string& url, const StorageOptions& given) {
  StoreOptions options(Store::Azure, given);
  const std::string authority = bucket_of(url);
  const size_t at = authority.find('@');
  std::string host = at == std::string::npos ? "" : authority.substr(at + 1);
  account = host.substr(0, host.find('.'));
  if (const size_t service = host.find(".dfs."); service != std::string::npos) {
    host.replace(service, std::string_view(".dfs").size(), ".blob");
  }
  if (host == account) host.clear();

  if (account.empty() && options.text("account_name").empty()) {
    options.fill("connection_string", {variable("AZURE_STORAGE_CONNECTION_STRING")});
  }
  add_connection_string(options.text("connection_string"), options);
  options.fill("skip_signature", {variable("AZURE_STORAGE_ANON")});
  options.fill("endpoint", {variable("AZURE_STORAGE_ENDPOINT")});
  const bool is_emulated = options.flag("use_emulator");
  options.fill("account_name",
               {is_emulated ? kEmulatorAccount : "", variable("AZURE_STORAGE_ACCOUNT_NAME"),
                variable("AZURE_STORAGE_ACCOUNT")});
  if (account.empty()) account = options.text("account_name");
  if (account.empty() && options.text("endpoint").empty()) {
    fail<ArgumentError>("'{}' needs the storage option 'account_name'", url);
  }
  if (is_emulated) {
    options.fill("endpoint",
                 {variable("AZURITE_BLOB_STORAGE_URL", "http://127.0.0.1:10000") + "/" + account});
  }
  options.fill("account_host", {host, percent_encode(account) + ".blob.core.windows.net"});
  base = options.endpoint(options.text("account_host")) + "/" +
         percent_encode(authority.substr(0, at));
  content_type = options.text("default_content_type");
  client = options.client();
  credentials = azure_credentials(given, std::move(options));
}

}  // namespace frazil
