#include "command.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <toml++/toml.h>

namespace telar::app {
namespace {

std::vector<Option> common_options(Common& common) {
    RuntimeOptions& runtime = common.runtime;
    return {
        {"--cpus", &runtime.cpus, "N", "CPU workers of each rank (default: whatever is fastest)"},
        {"--gpus", &runtime.gpus, "N", "GPUs of each rank (default: all, unless the job is small)"},
        {"--scheduler", &runtime.scheduler, "NAME",
         fmt::format("{}", fmt::join(schedulers(), ", "))},
        {"--reproducible", &runtime.reproducible, "",
         "Give the same bits on the same kind of workers"},
        {"--config", &common.config, "FILE.toml",
         "Read options from a file; the command line wins"},
        {"--report", &common.report, "FILE.json", "Write choices, times, work, memory and joules"},
        {"--trace", &common.trace, "FILE.json", "Write a timeline for Perfetto"},
        {"--graph", &common.graph, "FILE.dot", "Write the task graph for Graphviz"},
        {"--powercap", &common.powercap, "FOLDER", "Where the RAPL energy counters are"},
        {"--verbose", &runtime.verbose, "", "Show StarPU's own messages"},
    };
}

void add(CLI::App& app, const Option& option, const std::string& group) {
    const auto add_target = [&]<class T>(T* target) {
        if constexpr (std::is_same_v<T, bool>) {
            return app.add_flag(option.names, *target, option.help);
        } else if constexpr (std::is_same_v<T, Path>) {
            return app.add_option_function<std::string>(
                option.names, [target](const std::string& text) { *target = text; }, option.help);
        } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
            // Blanks may part the items too, unless a word after them may be a positional one.
            const bool alone = app.get_options(&CLI::Option::get_positional).empty();
            return app.add_option(option.names, *target, option.help)
                ->delimiter(',')
                ->allow_extra_args(alone);
        } else if constexpr (std::is_same_v<T, Repeated>) {
            std::vector<std::string>& values = *target;
            return app.add_option(option.names, values, option.help)->allow_extra_args(false);
        } else {
            return app.add_option(option.names, *target, option.help);
        }
    };
    std::visit(add_target, option.target)->type_name(option.placeholder)->group(group);
}

/// The value as the command line would give it; a list with commas.
std::string spell(const toml::node& node) {
    if (const toml::array* list = node.as_array()) {
        std::vector<std::string> items;
        std::ranges::transform(*list, std::back_inserter(items), spell);
        return fmt::format("{}", fmt::join(items, ","));
    }
    return node.visit([](const auto& value) -> std::string {
        if constexpr (toml::is_string<decltype(value)> || toml::is_number<decltype(value)> ||
                      toml::is_boolean<decltype(value)>) {
            return fmt::format("{}", *value);
        } else {
            throw InputError("it must be a string, a number, true, false or a list");
        }
    });
}

/// For an option that may be repeated, a list of lists or of strings is one use for each.
std::vector<std::string> uses(const CLI::Option& option, const toml::node& node) {
    const toml::array* list = node.as_array();
    const bool repeated = option.get_items_expected_max() > 1 && option.get_delimiter() == '\0';
    if (!repeated || !list || list->empty() || list->front().is_number()) {
        return {spell(node)};
    }
    std::vector<std::string> items;
    std::ranges::transform(*list, std::back_inserter(items), spell);
    return items;
}

void apply_config(CLI::App& app, const Path& path) {
    if (std::filesystem::is_directory(path)) {
        throw InputError(path.string() + " is a folder, not a configuration file");
    }
    toml::table table;
    try {
        table = toml::parse_file(path.string());
    } catch (const toml::parse_error& error) {
        throw InputError(fmt::format("{}:{}: {}", path.string(), error.source().begin.line,
                                     error.description()));
    }
    for (const auto& [key, value] : table) {
        std::string name(key.str());
        std::ranges::replace(name, '_', '-');
        CLI::Option* option = app.get_option_no_throw("--" + name);
        try {
            if (!option || name == "config" || name == "help") {
                throw InputError("this command has no such option");
            }
            if (option->count() == 0) {
                option->add_result(uses(*option, value))->run_callback();
            }
        } catch (const std::runtime_error& error) {
            throw InputError(fmt::format("{}:{}: key '{}': {}", path.string(),
                                         key.source().begin.line, key.str(), error.what()));
        }
    }
}

} // namespace

void dispatch(const std::vector<Entry>& entries, int count, const char* const* arguments) {
    CLI::App root("Telar: task graphs on CPU cores, GPUs and MPI ranks", "telar");
    root.set_version_flag("--version", "telar " + build().version);
    root.require_subcommand(0, 1);
    Common common;
    std::map<std::string, CLI::App*> groups{{"", &root}};
    std::vector<CLI::App*> apps;
    for (const Entry& entry : entries) {
        CLI::App*& group = groups[entry.group];
        if (!group) {
            group = root.add_subcommand(entry.group)->require_subcommand(0, 1);
        }
        if (group != &root) {
            const std::string others = group->get_description();
            group->description(others + (others.empty() ? "" : "\n") + entry.name + ": " +
                               entry.summary);
        }
        apps.push_back(group->add_subcommand(entry.name, entry.summary));
        for (const Option& option : entry.command->options()) {
            add(*apps.back(), option, "Options");
        }
        for (const Option& option : common_options(common)) {
            add(*apps.back(), option, "Options of every command");
        }
    }
    try {
        root.parse(count, arguments);
    } catch (const CLI::Success& request) {
        root.exit(request);
        return;
    } catch (const CLI::ParseError& error) {
        throw InputError(fmt::format("{} (see --help)", error.what()));
    }
    const auto chosen = std::ranges::find_if(apps, &CLI::App::parsed);
    if (chosen == apps.end()) {
        throw InputError("name a command\n" + root.help());
    }
    if (!common.config.empty()) {
        apply_config(**chosen, common.config);
    }
    entries[chosen - apps.begin()].command->run(common);
}

} // namespace telar::app
