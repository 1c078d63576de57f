#include "values.hpp"

#include <telar/io/text.hpp>
#include <telar/runtime/error.hpp>

#include <fmt/core.h>

#include <cmath>

namespace telar::app {

double sound_level(Phasor pressure) {
    return 20 * std::log10(std::abs(pressure) / (std::numbers::sqrt2 * 20e-6));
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
