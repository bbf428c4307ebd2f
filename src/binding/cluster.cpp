// Distributed queries, for frazil.cluster to schedule. Bytes cross as buffers, uncopied.
#include <nanobind/stl/array.h>
#include <nanobind/stl/tuple.h>

#include "binding/buffers.h"
#include "binding/io_sinks.h"
#include "binding/serial.h"
#include "frazil/api/data_frame.h"
#include "frazil/api/sink.h"
#include "frazil/cluster/distributed_query.h"
#include "frazil/display/terminal_text.h"
#include "frazil/engine/progress_bar.h"
#include "frazil/io/sink/file_sink.h"
#include "frazil/io/sink/folder_of_parts.h"
#include "frazil/memory/allocator.h"

namespace frazil::binding {
namespace {

std::vector<Buffer> to_buffers(nb::handle exporters) {
  std::vector<Buffer> buffers;
  for (const nb::handle exporter : exporters)
    buffers.push_back(column_from_buffer(exporter, UInt8, false).buffer());
  return buffers;
}

std::vector<DistributedQuery::Piece> to_pieces(nb::handle lists) {
  std::vector<DistributedQuery::Piece> pieces;
  for (const nb::handle chunks : lists) pieces.push_back(to_buffers(chunks));
  return pieces;
}

nb::object from_buffer(const Buffer& bytes) {
  return buffer_of(Column::of_values(UInt8, bytes ? bytes : Buffer::allocate(0)));
}

TargetState expected_state(const Keywords& keywords) {
  const nb::object given = keywords["expected_state"];
  if (given.is_none()) return std::nullopt;
  TargetState state(std::in_place);
  for (const auto [name, version] : nb::cast<nb::dict>(given))
    state->emplace(to_path(name), nb::cast<std::string>(version));
  return state;
}

// None unless the write replaces what its query reads.
nb::object state_before(const LazyFrame& rows, nb::handle place, nb::handle keywords) {
  const Target target = to_target(place, Keywords(keywords));
  const TargetState state = without_gil(
      [&] { return is_rewrite(rows.plan(), target) ? current_state(target) : std::nullopt; });
  if (!state) return nb::none();
  nb::dict versions;
  for (const auto& [name, version] : *state) versions[from_path(name)] = version;
  return versions;
}

// `sink` is None, or a format, a place and keywords.
TaskOutput run_task(const DistributedQuery& self, size_t stage, size_t task, nb::handle pieces,
                    nb::handle summaries, nb::handle how, nb::handle sink, size_t memory_share) {
  const std::vector<DistributedQuery::Piece> inputs = to_pieces(pieces);
  const std::vector<Buffer> known = to_buffers(summaries);
  const QueryOptions options = to_query_options(how);
  std::shared_ptr<const Sink> target;
  if (!sink.is_none()) {
    const Keywords keywords(sink[2]);
    const Target place = to_target(sink[1], keywords);
    if (without_gil([&] { return is_written(place); })) return {};
    target = file_sink(place, to_format(nb::cast<std::string>(sink[0]), keywords),
                       expected_state(keywords));
  }
  return without_gil(
      [&] { return self.run(stage, task, inputs, known, options, target.get(), memory_share); });
}

void bind_query(nb::module_& module) {
  using Query = const DistributedQuery&;
  module.def("make_job", [](const LazyFrame& query, size_t partitions, bool optimize,
                            bool has_one_writer) {
    return from_buffer(without_gil([&] {
      return make_job(query.plan(), {partitions, optimize, has_one_writer}, PythonHost());
    }));
  });
  nb::class_<DistributedQuery>(module, "DistributedQuery")
      .def(
          "__init__",
          [](DistributedQuery* self, nb::handle job, std::optional<uint64_t> fingerprint) {
            const Buffer bytes = column_from_buffer(job, UInt8, false).buffer();
            const ReleasedGil released;
            new (self) DistributedQuery(bytes, PythonHost(), fingerprint, interruptible());
          },
          nb::arg(), nb::arg().none())
      .def("fingerprint", &DistributedQuery::fingerprint)
      .def("stage_count", &DistributedQuery::stage_count)
      .def("explain",
           [](const DistributedQuery& self, size_t stage) {
             return escape_controls(self.explain(stage), Newlines::KeepWithTabs);
           })
      .def("task_count", &DistributedQuery::task_count)
      .def("piece_count", &DistributedQuery::piece_count)
      .def("summaries_for", &DistributedQuery::summaries_for)
      .def("sources_of", &DistributedQuery::sources_of)
      .def("inputs_for",
           [](Query self, size_t stage, size_t task, nb::handle summaries) {
             return self.inputs_for(stage, task, to_buffers(summaries));
           })
      .def("summarise",
           [](Query self, size_t stage, nb::handle notes) {
             return from_buffer(self.summarise(stage, to_buffers(notes)));
           })
      .def("run", run_task, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg() = SIZE_MAX)
      .def("assemble", [](Query self, nb::handle lists) {
        const std::vector<DistributedQuery::Piece> pieces = to_pieces(lists);
        return DataFrame(without_gil([&] { return self.assemble(pieces, interruptible()); }));
      });
  nb::class_<TaskOutput>(module, "TaskOutput")
      .def("rows", &TaskOutput::rows)
      .def("note", [](const TaskOutput& self) { return from_buffer(self.note()); })
      .def("take_piece", [](TaskOutput& self, size_t piece) {
        nb::list chunks;
        for (const Buffer& chunk : without_gil([&] { return self.take_piece(piece); }))
          chunks.append(from_buffer(chunk));
        return chunks;
      });
  module.def("release_free_memory", [] { trim_allocator(); });
}

void bind_writing(nb::module_& module) {
  // The rows to write, or None if this write has been committed before.
  module.def("rows_to_write",
             [](const LazyFrame& rows, const std::string& format, nb::handle place,
                nb::handle given) -> std::optional<LazyFrame> {
               const Keywords keywords(given);
               const Target target = to_target(place, keywords);
               to_format(format, keywords);
               if (without_gil([&] { return is_written(target); })) return std::nullopt;
               return LazyFrame::from_plan(in_writing_order(rows, target));
             });
  module.def("state_before", state_before);
  nb::class_<FolderOfParts>(module, "FolderOfParts")
      .def("__init__",
           [](FolderOfParts* self, nb::handle place, nb::handle given) {
             const Keywords keywords(given);
             const Target target = to_target(place, keywords);
             Schema schema;
             std::string format = "parquet";
             keywords.read("row_schema", schema);
             keywords.read("format", format);
             new (self)
                 FolderOfParts(std::get<PartitionBy>(target.place), target.options, schema,
                               to_format(format, keywords)->extension(), expected_state(keywords));
           })
      .def("scratch", [](const FolderOfParts& self) { return from_path(self.scratch()); })
      .def("publish", [](FolderOfParts& self, nb::handle written) {
        std::vector<WrittenFile> files;
        for (const nb::handle file : written)
          files.push_back({to_path(file[0]), nb::cast<size_t>(file[1]), nb::cast<size_t>(file[2])});
        const ReleasedGil released;
        self.publish(files);
      });
}

}  // namespace

void bind_cluster(nb::module_& module) {
  bind_query(module);
  bind_writing(module);
  nb::class_<ProgressBar>(module, "ProgressBar")
      .def(nb::init<bool>())
      .def("show", &ProgressBar::show)
      .def("clear", &ProgressBar::clear);
}

}  // namespace frazil::binding
