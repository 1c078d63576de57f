#pragma once

#include "command.hpp"

#include <telar/runtime/energy.hpp>
#include <telar/tuning/knobs.hpp>

#include <nlohmann/json.hpp>

#include <atomic>
#include <chrono>

namespace telar::app {

using Json = nlohmann::ordered_json;

/// What every command does around its own work: check the outputs, start the runtime, time the
/// phases, show progress, and write the report, the trace and the graph.
class Job {
public:
    /// Refuses outputs that cannot be written, before any work is done.
    Job(const Common& common, std::vector<Path> outputs, std::vector<Path> inputs);
    /// Clears the progress line, so that an error's message starts a line of its own.
    ~Job();

    /// Starts the runtime for a job of this cost. Without a cost it takes every device.
    Runtime& start(std::optional<double> flops = {}, std::size_t memory_bytes = 0);

    /// Ends a phase: the time since the last one ended counts as `phase`.
    void lap(const char* phase);

    /// Waits for the tasks, and ends the compute phase.
    void computed();

    /// The report's `joules` for this work alone, which begins and ends with no task unfinished.
    Json joules_of(const std::function<void()>& work);

    /// Whether this rank is the one that writes and speaks.
    bool leads() const { return runtime_->rank() == 0; }
    /// Prints a line to standard error, on the leading rank.
    void say(const std::string& line) const;
    /// On a terminal, shows a line that the next one replaces. From the first call on it takes the
    /// place of the progress by flops.
    void status(const std::string& line);
    /// The leading rank's bytes, on every rank.
    std::string from_leader(std::string bytes) const;
    /// "14 cores and 1 GPU".
    std::string workers() const;

    /// Ends the write phase, and writes the files that the common options ask for.
    void finish();

    /// Prints the forecast, and finishes.
    void forecast_only();

    /// The command adds `choices`, `error_estimate` and `result`. From `computed` on it holds the
    /// devices of all ranks.
    Json report;

private:
    void show_progress(double finished_flops);

    using Clock = std::chrono::steady_clock;

    const Common& common_;
    Clock::time_point begin_ = Clock::now();
    Clock::time_point lap_ = begin_;
    std::atomic<double> rank_flops_ = 0;
    std::atomic<bool> progress_shown_ = false;
    std::optional<EnergyMeter> meter_, part_meter_;
    std::unique_ptr<Runtime> runtime_;
};

/// Throws InputError with the message.
void refuse_if(bool wrong, const std::string& message);

/// The index of a word among the allowed ones, of which the first is the default.
std::size_t pick(const char* option, const std::string& word,
                 const std::vector<std::string>& allowed);

/// Leaves the knobs that are empty or `auto` to the cost model.
tuning::Settings given_knobs(tuning::Settings knobs);

/// "1 core", "2 cores".
std::string counted(std::size_t count, const char* noun);

/// Throws if the path has an extension other than this one, in any letter case.
void require_extension(const Path& path, const char* extension, const char* option);

/// Without a path, to standard output.
void write_or_print(const Path& path, const std::function<void(std::ostream&)>& write);

/// Writes JSON with indentation; bytes that are not UTF-8, as in a file name, are replaced.
void write_json(const Path& path, const Json& json);

} // namespace telar::app
