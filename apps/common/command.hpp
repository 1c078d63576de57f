#pragma once

#include <telar/runtime/runtime.hpp>

#include <filesystem>
#include <functional>
#include <variant>

namespace telar::app {

using Path = std::filesystem::path;

/// The values of an option that may be given several times, each with its commas.
struct Repeated : std::vector<std::string> {};

/// One option of the command line, and so one key of a --config file.
struct Option {
    std::string names; ///< "-o,--output"; a name without dashes is positional.
    std::variant<bool*, int*, double*, std::optional<int>*, std::optional<double>*, std::string*,
                 Path*, std::vector<std::string>*, Repeated*>
        target;
    std::string placeholder;
    std::string help;
};

/// The options that every command has.
struct Common {
    RuntimeOptions runtime;
    Path config;
    Path report;
    Path trace;
    Path graph;
    std::string powercap = "/sys/class/powercap";
};

/// A command declares its options, which write to its members, and then runs.
class Command {
public:
    virtual ~Command() = default;
    virtual std::vector<Option> options() = 0;
    virtual void run(const Common& common) = 0;
};

struct Entry {
    std::string group; ///< The word before the name, if any.
    std::string name;
    std::string summary;
    std::unique_ptr<Command> command;
};

/// Parses the arguments and the --config file, and runs the command that they name.
/// Throws InputError on bad usage.
void dispatch(const std::vector<Entry>& entries, int count, const char* const* arguments);

} // namespace telar::app
