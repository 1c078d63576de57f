#pragma once

#include <string_view>

namespace telar::io {

enum class Unit { any, metre, kilogram_per_cubic_metre, hertz, degree };

std::string_view symbol(Unit unit);

/// Whether `text` is a spelling of `unit`. Every text spells Unit::any.
bool spells(std::string_view text, Unit unit);

/// Whether `text` is a known unit, those that no reader accepts (km, ft, g/cm³) included.
bool is_unit(std::string_view text);

/// Whether `text` spells one of `words`: in lower case, without punctuation, each between blanks.
bool is_among(std::string_view text, std::string_view words);

} // namespace telar::io
