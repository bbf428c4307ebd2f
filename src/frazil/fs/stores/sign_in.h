// Asking the services and programs that hand out credentials.
#pragma once

#include "frazil/fs/http/spelling.h"
#include "frazil/fs/http/transfer.h"

namespace frazil {

// The body of the answer. Throws IoError, which names `service`.
std::string ask_service(http::Request request, const std::string& service);
http::Request form_request(std::string url, const http::Query& fields, http::Client client);

// What a shell command prints. If the query stops meanwhile, the command is ended.
std::string output_of_command(const std::string& command);

// The strings and numbers of a JSON object at any depth, by their keys. None if it is no JSON.
std::map<std::string, std::string> json_fields(std::string_view text);

}  // namespace frazil
