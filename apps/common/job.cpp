#include "job.hpp"

#include "report.hpp"

#include <telar/io/output.hpp>
#include <telar/io/text.hpp>
#include <telar/io/trace.hpp>

#include <fmt/format.h>
#include <strings.h>
#include <unistd.h>

#include <iostream>

namespace telar::app {

void refuse_if(bool wrong, const std::string& message) {
    if (wrong) {
        throw InputError(message);
    }
}

std::size_t pick(const char* option, const std::string& word,
                 const std::vector<std::string>& allowed) {
    const auto found =
        word.empty() ? allowed.begin() : std::ranges::find(allowed, io::folded(word));
    refuse_if(found == allowed.end(), fmt::format("{} must be one of {}, not {}", option,
                                                  fmt::join(allowed, ", "), io::excerpt(word)));
    return found - allowed.begin();
}

void write_or_print(const Path& path, const std::function<void(std::ostream&)>& write) {
    if (path.empty()) {
        write(std::cout);
        std::cout.flush();
    } else {
        io::write_file(path, write);
    }
}

tuning::Settings given_knobs(tuning::Settings knobs) {
    std::erase_if(knobs,
                  [](const auto& knob) { return knob.second.empty() || knob.second == "auto"; });
    return knobs;
}

std::string counted(std::size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void require_extension(const Path& path, const char* extension, const char* option) {
    if (path.has_extension() && strcasecmp(path.extension().c_str(), extension) != 0) {
        throw InputError(
            fmt::format("{} writes a {} file, not '{}'", option, extension, path.string()));
    }
}

void write_json(const Path& path, const Json& json) {
    io::write_file(path, [&](std::ostream& stream) {
        stream << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
    });
}

Job::Job(const Common& common, std::vector<Path> outputs, std::vector<Path> inputs)
    : report({{"version", build().version},
              {"machine", nullptr},
              {"choices", Json::object()},
              {"seconds", {{"startup", 0.0}, {"read", 0.0}, {"compute", 0.0}, {"write", 0.0}}},
              {"error_estimate", nullptr},
              {"forecast", nullptr},
              {"result", nullptr}}),
      common_(common) {
    require_extension(common.report, ".json", "--report");
    require_extension(common.trace, ".json", "--trace");
    require_extension(common.graph, ".dot", "--graph");
    outputs.insert(outputs.end(), {common.report, common.trace, common.graph});
    inputs.push_back(common.config);
    io::check_outputs(outputs, inputs);
}

Job::~Job() {
    runtime_.reset(); // Its workers use the other members.
    if (progress_shown_) {
        std::fputs("\r\033[K", stderr);
    }
}

Runtime& Job::start(std::optional<double> flops, std::size_t memory_bytes) {
    RuntimeOptions options = common_.runtime;
    options.expected_flops = flops.value_or(options.expected_flops);
    options.record_timeline = !common_.trace.empty();
    options.record_graph = !common_.graph.empty();
    options.on_progress = [this](double finished_flops) {
        for (std::optional<EnergyMeter>* meter : {&meter_, &part_meter_}) {
            if (*meter) {
                (*meter)->poll();
            }
        }
        show_progress(finished_flops);
    };
    runtime_ = std::make_unique<Runtime>(options);
    Runtime& runtime = *runtime_;
    if (!common_.report.empty()) {
        meter_.emplace(runtime.machine().cards, common_.powercap);
    }
    // Under mpirun a rank's standard error is a pipe, so progress shows without a launcher only.
    rank_flops_ = leads() && isatty(STDERR_FILENO) != 0 ? flops.value_or(0) / runtime.ranks() : 0;
    report["machine"] = describe(runtime.machine());
    report["choices"] = {{"ranks", runtime.ranks()},
                         {"cpus", runtime.cpus()},
                         {"gpus", runtime.gpus()},
                         {"scheduler", runtime.scheduler()},
                         {"reproducible", runtime.reproducible()}};
    if (flops) {
        report["forecast"] = {{"seconds", runtime.forecast_seconds(*flops)},
                              {"peak_memory_bytes", peak_memory_bytes() + memory_bytes}};
    }
    lap("startup");
    return runtime;
}

void Job::lap(const char* phase) {
    const Clock::time_point now = Clock::now();
    Json& seconds = report["seconds"][phase];
    seconds = seconds.get<double>() + std::chrono::duration<double>(now - lap_).count();
    lap_ = now;
}

void Job::show_progress(double finished_flops) {
    const double flops = rank_flops_;
    if (flops <= 0) {
        return;
    }
    const double seconds = std::chrono::duration<double>(Clock::now() - lap_).count();
    if (seconds > 0.5) {
        const double done = std::min(finished_flops / flops, 0.99);
        fmt::print(stderr, "\r{:3.0f} %, {:.0f} s left\033[K", 100 * done,
                   std::ceil(seconds * (1 - done) / done));
        progress_shown_ = true;
    }
}

void Job::computed() {
    runtime_->wait();
    lap("compute");
    if (progress_shown_) {
        fmt::print(stderr, "\r\033[K");
    }
    report.update(gather_work(*runtime_, meter_ ? meter_->read() : std::vector<Energy>{}));
}

Json Job::joules_of(const std::function<void()>& work) {
    EnergyMeter& meter = part_meter_.emplace(runtime_->machine().cards, common_.powercap);
    work();
    return gather_work(*runtime_, meter.read())["joules"];
}

void Job::say(const std::string& line) const {
    if (leads()) {
        fmt::print(stderr, "{}{}\n", progress_shown_ ? "\r\033[K" : "", line);
    }
}

void Job::status(const std::string& line) {
    rank_flops_ = 0;
    if (leads() && isatty(STDERR_FILENO) != 0) {
        fmt::print(stderr, "\r{}\033[K", line);
        progress_shown_ = true;
    }
}

std::string Job::from_leader(std::string bytes) const {
    if (runtime_->ranks() == 1) {
        return bytes;
    }
    constexpr std::size_t piece = std::size_t{1} << 26; // MPI counts in 32 bits.
    const std::size_t size = std::stoull(runtime_->gather(std::to_string(bytes.size())).front());
    bytes.resize(size);
    for (std::size_t at = 0; at < size; at += piece) {
        bytes.replace(at, piece, runtime_->gather(leads() ? bytes.substr(at, piece) : "").front());
    }
    return bytes;
}

std::string Job::workers() const {
    std::string text = runtime_->cpus() > 0 ? counted(runtime_->cpus(), "core") : "";
    if (runtime_->gpus() > 0) {
        text += (text.empty() ? "" : " and ") + counted(runtime_->gpus(), "GPU");
    }
    return runtime_->ranks() > 1 ? fmt::format("{} ranks of {}", runtime_->ranks(), text) : text;
}

void Job::forecast_only() {
    computed();
    if (leads()) {
        fmt::print("forecast: {:.2g} s on {}, and {:.0f} MiB of memory\n",
                   report["forecast"]["seconds"].get<double>(), workers(),
                   report["forecast"]["peak_memory_bytes"].get<double>() / (1 << 20));
    }
    finish();
}

void Job::finish() {
    Runtime& runtime = *runtime_;
    if (!common_.trace.empty()) {
        const auto parts = runtime.gather(
            io::trace_events(runtime.rank(), runtime.statistics(), runtime.timeline()));
        if (leads()) {
            io::write_file(common_.trace,
                           [&](std::ostream& stream) { io::write_trace(stream, parts); });
        }
    }
    if (!common_.graph.empty() && leads()) {
        io::write_file(common_.graph,
                       [&](std::ostream& stream) { io::write_graph(stream, runtime.graph()); });
    }
    lap("write");
    report["seconds"]["total"] = std::chrono::duration<double>(lap_ - begin_).count();
    std::size_t peak = 0;
    for (const std::string& bytes : runtime.gather(std::to_string(peak_memory_bytes()))) {
        peak = std::max<std::size_t>(peak, std::stoull(bytes));
    }
    report["peak_memory_bytes"] = peak;
    if (!common_.report.empty() && leads()) {
        write_json(common_.report, report);
    }
}

} // namespace telar::app
