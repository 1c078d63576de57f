#include "values.hpp"

#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {
namespace {

double cos_degrees(double angle) {
    return std::abs(std::remainder(angle, 180)) == 90 ? 0
                                                      : std::cos(angle * std::numbers::pi / 180);
}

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

double sound_level(Phasor pressure) {
    return 20 * std::log10(std::abs(pressure) / (std::numbers::sqrt2 * 20e-6));
}

Point direction(double theta, double phi) {
    const double across = cos_degrees(theta - 90);
    // Adding zero turns −0 into 0.
    return {across * cos_degrees(phi) + 0.0, across * cos_degrees(phi - 90) + 0.0,
            cos_degrees(theta)};
}

std::optional<Phasor> parse_phasor(std::string_view text) {
    const std::string plain(io::trim(io::folded(text, "()")));
    const auto finite = [](std::string part) {
        if (part.starts_with("+ ") || part.starts_with("- ")) {
            part.erase(1, 1);
        }
        const auto value = io::parse_number(io::trim(part));
        return value && std::isfinite(*value) ? value : std::nullopt;
    };
    if (!plain.ends_with('j') && !plain.ends_with('i')) {
        return finite(plain);
    }
    std::size_t sign = plain.size() - 1;
    while (sign > 0 && ((plain[sign] != '+' && plain[sign] != '-') || plain[sign - 1] == 'e')) {
        --sign;
    }
    const auto real = sign == 0 ? 0 : finite(plain.substr(0, sign));
    const auto imaginary = finite(plain.substr(sign, plain.size() - 1 - sign));
    return real && imaginary ? std::optional(Phasor(*real, *imaginary)) : std::nullopt;
}

Phasor phasor(const Words& words, std::size_t at) {
    const auto value = parse_phasor(words[at]);
    words.require(value.has_value(),
                  io::excerpt(words[at]) + " is not a number such as 2 or 0.5+0.3j");
    return value.value_or(0);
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

std::size_t parse_bytes(std::string_view option, std::string_view text) {
    const std::string plain = io::folded(text, " iIbB");
    const std::size_t power = plain.empty() ? 0 : std::string_view("kmgt").find(plain.back()) + 1;
    const double number = io::parse_number(plain.substr(0, plain.size() - 1)).value_or(0);
    const double bytes = number * std::pow(1024, power);
    if (power == 0 || !std::isfinite(bytes) || bytes < 1 || bytes > 0x1p62) {
        throw InputError(
            fmt::format("{} must be a size such as 500M or 8G, not {}", option, io::excerpt(text)));
    }
    return static_cast<std::size_t>(bytes);
}

double Curve::operator()(double where) const {
    const auto above = std::ranges::upper_bound(at, where) - at.begin();
    if (above == 0 || above == std::ssize(at)) {
        return above == 0 ? values.front() : values.back();
    }
    return std::lerp(values[above - 1], values[above],
                     (where - at[above - 1]) / (at[above] - at[above - 1]));
}

} // namespace telar::app
