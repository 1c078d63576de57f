#include <telar/io/text.hpp>
#include <telar/io/unit.hpp>

#include <algorithm>
#include <array>

namespace telar::io {
namespace {

struct Spellings {
    Unit unit;
    std::string_view symbol;
    std::string_view words; ///< In lower case, without punctuation, each between blanks.
};

// The row of Unit::any holds the units that are known only so that they can be refused.
constexpr std::array<Spellings, 5> known{{
    {Unit::metre, "m", " m metre metres meter meters masl mamsl mmsl "},
    {Unit::kilogram_per_cubic_metre, "kg/m³", " kgm3 kgm³ kgm⁻³ kgperm3 "},
    {Unit::hertz, "Hz", " hz hertz "},
    {Unit::degree, "degrees", " deg degree degrees ° "},
    {Unit::any, "",
     " km kilometre kilometres kilometer kilometers cm mm ft foot feet usft ftus mi mile miles "
     "ussurveyfoot rad radian radians khz gcm3 gcm³ gcm⁻³ gcc gmcc gml tm3 tm³ "},
}};

const Spellings& spellings_of(Unit unit) {
    return *std::ranges::find(known, unit, &Spellings::unit);
}

} // namespace

bool is_among(std::string_view text, std::string_view words) {
    return words.find(' ' + folded(text, " ()[]_./^*-") + ' ') != std::string_view::npos;
}

std::string_view symbol(Unit unit) {
    return spellings_of(unit).symbol;
}

bool spells(std::string_view text, Unit unit) {
    return unit == Unit::any || is_among(text, spellings_of(unit).words);
}

bool is_unit(std::string_view text) {
    return std::ranges::any_of(known,
                               [&](const Spellings& each) { return is_among(text, each.words); });
}

} // namespace telar::io
