#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace telar::io {

/// A whole number, if the text gives it exactly. Those from 2⁶³ to 2⁶⁴ − 1 keep their bits.
std::optional<std::int64_t> parse_id(std::string_view text);

/// Empties a list that is all −1, which is how NBabel says that there are no ids.
void drop_placeholder_ids(std::vector<std::int64_t>& ids);

} // namespace telar::io
