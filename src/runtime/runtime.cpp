#include "core/engine.hpp"

#include <telar/runtime/runtime.hpp>

#include <fmt/core.h>

#include <charconv>
#include <cstring>

namespace telar {
namespace {

void read_count(const char* variable, std::optional<int>& count) {
    const char* text = std::getenv(variable);
    if (count || !text) {
        return;
    }
    const char* end = text + std::strlen(text);
    if (std::from_chars(text, end, count.emplace()).ptr != end || text == end) {
        throw InputError(fmt::format("{} must be a whole number, not '{}'", variable, text));
    }
}

RuntimeOptions with_environment(RuntimeOptions options) {
    read_count("TELAR_CPUS", options.cpus);
    read_count("TELAR_GPUS", options.gpus);
    if (const char* name = std::getenv("TELAR_SCHEDULER"); name && options.scheduler.empty()) {
        options.scheduler = name;
    }
    return options;
}

} // namespace

const std::vector<std::string>& schedulers() {
    static const std::vector<std::string> names{"lws",    "ws",   "eager", "prio",
                                                "random", "dmda", "dmdas", "dmdar"};
    return names;
}

Runtime::Runtime(const RuntimeOptions& options)
    : engine_(new detail::Engine(with_environment(options)),
              [thrown = std::uncaught_exceptions()](auto* engine) {
                  // Stopping would wait for ranks that may never come. The exit of this one ends
                  // them.
                  if (engine->world.distributed() && std::uncaught_exceptions() > thrown &&
                      !engine->failed_together) {
                      engine->world.broken = true;
                  } else {
                      delete engine;
                  }
              }) {}

void Runtime::chain(const std::function<void()>& submits) {
    const bool outer = std::exchange(engine_->chaining, true);
    const auto end = [&] {
        engine_->chaining = outer;
        engine_->close_chain();
    };
    try {
        submits();
    } catch (...) {
        end();
        throw;
    }
    end();
}

void Runtime::wait() {
    engine_->wait();
}

int Runtime::rank() const {
    return engine_->world.rank;
}

int Runtime::ranks() const {
    return engine_->world.ranks;
}

std::vector<std::string> Runtime::gather(const std::string& text) {
    return engine_->world.gather(text);
}

int Runtime::cpus() const {
    return engine_->cpus;
}

int Runtime::gpus() const {
    return engine_->gpus;
}

const std::string& Runtime::scheduler() const {
    return engine_->session.scheduler();
}

bool Runtime::reproducible() const {
    return engine_->options.reproducible;
}

const Machine& Runtime::machine() const {
    return engine_->session.machine();
}

double Runtime::forecast_seconds(double flops) const {
    double rate = tuning::core_rates().flops * std::min(cpus(), machine().cores);
    for (const Card& card : machine().cards) {
        rate += card.rates.flops;
    }
    return flops / rate / ranks();
}

Statistics Runtime::statistics() const {
    return engine_->statistics();
}

std::vector<Event> Runtime::timeline() const {
    return engine_->timeline();
}

const Graph& Runtime::graph() const {
    return engine_->graph;
}

} // namespace telar
