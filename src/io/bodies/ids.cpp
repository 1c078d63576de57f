#include <telar/io/bodies/ids.hpp>
#include <telar/io/text.hpp>

#include <algorithm>
#include <cmath>

namespace telar::io {
namespace {

template <class Integer>
std::optional<std::int64_t> parse_whole(std::string_view text) {
    Integer value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end()) {
        return std::nullopt;
    }
    return static_cast<std::int64_t>(value);
}

} // namespace

std::optional<std::int64_t> parse_id(std::string_view text) {
    if (const auto id = text.starts_with('-') ? parse_whole<std::int64_t>(text)
                                              : parse_whole<std::uint64_t>(
                                                    text.substr(text.starts_with('+') ? 1 : 0))) {
        return id;
    }
    // NumPy writes ids as floating-point numbers. But 1.000 may be a thousand.
    const bool grouped = text.size() > 4 && text.find_first_of(".,") == text.size() - 4;
    const auto value = parse_number(text, ',');
    if (!grouped && value && std::abs(*value) < 0x1p53 && *value == std::floor(*value)) {
        return static_cast<std::int64_t>(*value);
    }
    return std::nullopt;
}

void drop_placeholder_ids(std::vector<std::int64_t>& ids) {
    if (std::ranges::all_of(ids, [](std::int64_t id) { return id == -1; })) {
        ids = std::vector<std::int64_t>();
    }
}

} // namespace telar::io
