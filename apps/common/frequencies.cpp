#include "frequencies.hpp"

#include "words.hpp"

#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {
namespace {

void add_range(const std::string& item, std::vector<double>& frequencies) {
    const bool logarithmic = item.starts_with("log:");
    const bool octaves = item.starts_with("octave:");
    const Words words("--frequency", item,
                      "HZ, FIRST:LAST:STEP, log:FIRST:LAST:COUNT or octave:FIRST:LAST:PARTS", ':',
                      logarithmic || octaves ? item.find(':') + 1 : 0);
    words.expect(logarithmic || octaves ? 3 : 1, 3);
    const double first = words.number(0);
    words.require(first > 0, "a frequency must be above 0 Hz");
    if (words.size() == 1) {
        frequencies.push_back(first);
        return;
    }
    const double last = words.number(1);
    words.require(last >= first, "LAST must not be below FIRST");
    const auto add = [&](double count, const auto& value) {
        words.require(count + static_cast<double>(frequencies.size()) <= frequency_limit,
                      fmt::format("more than the limit of {} frequencies", frequency_limit));
        for (int index = 0; index < count; ++index) {
            frequencies.push_back(tidy(value(index)));
        }
    };
    if (logarithmic) {
        const auto count = static_cast<double>(words.count(2));
        words.require(count >= 2, "COUNT must be at least 2");
        add(count, [&](int index) { return first * std::pow(last / first, index / (count - 1)); });
    } else if (octaves) {
        // Base ten: 1 kHz is a band's centre for an odd number of parts, and else an edge.
        const double decades = 0.3 / static_cast<double>(words.count(2));
        const double shift = words.count(2) % 2 == 0 ? 0.5 : 0;
        const auto band = [&](double hertz) {
            return std::floor(std::log10(hertz / 1000) / decades - shift + 0.5) + shift;
        };
        add(band(last) - band(first) + 1,
            [&](int index) { return 1000 * std::pow(10, (band(first) + index) * decades); });
    } else {
        const double step = words.number(2);
        words.require(step > 0, "STEP must be above 0 Hz");
        add(std::floor((last - first) / step + 1e-9) + 1,
            [&](int index) { return first + index * step; });
    }
}

} // namespace

double tidy(double value) {
    return io::parse_plain(fmt::format("{:.13g}", value)).value_or(value);
}

TimeSign parse_time_sign(const std::string& text) {
    if (!text.empty() && text != "plus" && text != "minus") {
        throw InputError("--time-sign must be plus or minus, not " + io::excerpt(text));
    }
    return text == "minus" ? TimeSign::minus : TimeSign::plus;
}

std::vector<double> parse_frequencies(const std::vector<std::string>& items) {
    std::vector<double> frequencies;
    for (const std::string& item : items) {
        add_range(item, frequencies);
    }
    // Ranges that meet share their end.
    std::ranges::sort(frequencies);
    frequencies.erase(std::ranges::unique(frequencies).begin(), frequencies.end());
    return frequencies;
}

} // namespace telar::app
