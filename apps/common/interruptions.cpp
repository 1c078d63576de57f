#include "interruptions.hpp"

#include <fmt/core.h>

namespace telar::app {
namespace {

constexpr std::array signals{SIGTERM, SIGINT};
std::atomic<bool> signalled = false;

} // namespace

Interruptions::Interruptions(Runtime& runtime, std::optional<double> interval)
    : runtime_(runtime), interval_(interval) {
    struct sigaction action{};
    action.sa_handler = [](int) { signalled = true; };
    action.sa_flags = SA_RESTART;
    for (std::size_t index = 0; index < signals.size(); ++index) {
        sigaction(signals[index], interval ? &action : nullptr, &before_[index]);
    }
}

Interruptions::~Interruptions() {
    for (std::size_t index = 0; index < signals.size(); ++index) {
        sigaction(signals[index], &before_[index], nullptr);
    }
}

Interruptions::Verdict Interruptions::poll() {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    const auto texts = runtime_.gather(fmt::format("{}{}", signalled ? '!' : ' ', elapsed.count()));
    Verdict verdict{std::stod(texts.front().substr(1))};
    // The interval begins once the last checkpoint is written, however long that took.
    saved_ = saving_ ? verdict.seconds : saved_;
    verdict.stop = std::ranges::any_of(texts, [](const auto& text) { return text[0] == '!'; });
    verdict.save = saving_ = interval_ && (verdict.stop || verdict.seconds - saved_ >= *interval_);
    return verdict;
}

} // namespace telar::app
