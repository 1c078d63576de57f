#include <telar/io/trace.hpp>

#include <fmt/format.h>
#include <fmt/ostream.h>
#include <nlohmann/json.hpp>

namespace telar::io {
namespace {

/// A JSON string is a DOT string too.
std::string json_string(const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace

std::string trace_events(int rank, const Statistics& statistics, std::span<const Event> timeline) {
    std::string text = fmt::format(
        R"({{"name":"process_name","ph":"M","pid":{0},"args":{{"name":"rank {0}"}}}})", rank);
    for (std::size_t worker = 0; const WorkerLoad& load : statistics.workers) {
        const std::string name =
            fmt::format("{} {}", load.kind == Device::gpu ? "gpu" : "cpu", worker);
        text += fmt::format(
            ",\n"
            R"({{"name":"thread_name","ph":"M","pid":{},"tid":{},"args":{{"name":"{}"}}}})",
            rank, worker++, name);
    }
    for (const Event& event : timeline) {
        text += fmt::format(",\n"
                            R"({{"name":{},"ph":"X","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}})",
                            json_string(event.name), rank, event.worker, 1e6 * event.start,
                            1e6 * (event.end - event.start));
    }
    return text;
}

void write_trace(std::ostream& stream, std::span<const std::string> parts) {
    fmt::print(stream, "{{\"traceEvents\":[\n{}\n]}}\n", fmt::join(parts, ",\n"));
}

void write_graph(std::ostream& stream, const Graph& graph) {
    const bool several =
        std::ranges::any_of(graph.nodes, [](const Graph::Node& node) { return node.rank > 0; });
    stream << "digraph tasks {\n  node [shape=box];\n";
    for (std::size_t index = 0; const Graph::Node& node : graph.nodes) {
        const std::string label =
            several ? fmt::format("{} on rank {}", node.name, node.rank) : node.name;
        fmt::print(stream, "  t{} [label={}];\n", index++, json_string(label));
    }
    for (const auto& [from, to] : graph.edges) {
        fmt::print(stream, "  t{} -> t{};\n", from, to);
    }
    stream << "}\n";
}

} // namespace telar::io
