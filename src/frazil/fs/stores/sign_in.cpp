#include "frazil/fs/stores/sign_in.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "frazil/base/check.h"
#include "frazil/fs/http/service.h"
#include "frazil/fs/pipes.h"
#include "frazil/text/json_parser.h"

namespace frazil {
namespace {

void add_fields(const json::Value& object, std::map<std::string, std::string>& fields) {
  if (object.kind != json::Value::Kind::Object) return;
  for (const json::Value* key = object.first(); key != object.next(); key = key->next()->next()) {
    const json::Value& value = *key->next();
    if (value.is_number() || value.kind == json::Value::Kind::String) {
      fields[std::string(key->text)] = value.text;
    }
    add_fields(value, fields);
  }
}

}  // namespace

std::string ask_service(http::Request request, const std::string& service) {
  if (http::is_loopback(request.url)) request.client.uses_proxy = false;
  const http::Transfer transfer(std::move(request));
  const http::Response& response = transfer.wait();
  if (!response.is_success()) http::fail_request("get credentials from", service, response);
  return response.text;
}

http::Request form_request(std::string url, const http::Query& fields, http::Client client) {
  return {.method = "POST",
          .url = std::move(url),
          .headers = {{"content-type", "application/x-www-form-urlencoded"}},
          .body = http::Spool::of(http::encode_query(fields)),
          .client = std::move(client)};
}

std::string output_of_command(const std::string& command) {
  std::array<int, 2> ends = {};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_system_call("run `credential_process`");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const std::array<const char*, 4> arguments = {"sh", "-c", command.c_str(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, "/bin/sh", &actions, nullptr,
                                const_cast<char* const*>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  const std::shared_ptr<void> at_return(nullptr, [&](void* /*none*/) {
    close(ends[0]);
    if (error != 0) return;
    kill(child, SIGKILL);
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  });
  if (error != 0) throw IoError("cannot run `credential_process`", error);
  std::string text;
  for (std::array<char, 4096> part = {};;) {
    wait_until_ready(ends[0], Ready::ToRead);
    const ssize_t count = read(ends[0], part.data(), part.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return text;
    text.append(part.data(), std::max<ssize_t>(count, 0));
  }
}

std::map<std::string, std::string> json_fields(std::string_view text) {
  std::map<std::string, std::string> fields;
  json::Parser parser;
  if (parser.parse_copy(text) == json::Parser::Fault::None) add_fields(parser.root(), fields);
  return fields;
}

}  // namespace frazil
