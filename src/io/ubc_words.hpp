#pragma once

// What the readers of UBC-GIF files share. They fail at the line last read.

#include <telar/io/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace telar::io::ubc {

using Words = std::vector<std::string_view>;

inline Words expect(Lines& lines, std::size_t count, std::string_view what) {
    Words words;
    if (!lines.next_words(words)) {
        lines.fail(fmt::format("the file ends before {}", what));
    }
    if (words.size() != count) {
        lines.fail(fmt::format("expected {}, but found {}", what,
                               excerpt({words.front().begin(), words.back().end()})));
    }
    return words;
}

inline double number(const Lines& lines, std::string_view word, bool allow_nan = false) {
    const auto value = parse_number(word);
    if (!value || std::isinf(*value) || (std::isnan(*value) && !allow_nan)) {
        lines.fail(fmt::format("{} is not a finite number", excerpt(word)));
    }
    return *value;
}

inline std::size_t count(const Lines& lines, std::string_view word, std::size_t least,
                         std::size_t most) {
    const auto value = parse_count(word);
    if (!value || *value < least || *value > most) {
        lines.fail(fmt::format("the count {} is not a whole number from {} to {}", excerpt(word),
                               least, most));
    }
    return *value;
}

/// Whether the next lines hold these counts of numbers.
inline bool has_shape(Lines lines, std::initializer_list<std::size_t> counts) {
    Words words;
    return std::ranges::all_of(counts, [&](std::size_t expected) {
        return lines.next_words(words) && words.size() == expected &&
               std::ranges::all_of(words, [](auto word) { return parse_number(word).has_value(); });
    });
}

} // namespace telar::io::ubc
