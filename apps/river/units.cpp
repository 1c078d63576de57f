#include "units.hpp"

#include "../common/job.hpp"

#include <telar/io/text.hpp>
#include <telar/io/unit.hpp>

#include <fmt/core.h>

namespace telar::app {
namespace {

struct Spelling {
    Measure measure;
    double size;
    std::string_view words;
};

using enum Measure;
constexpr double foot = 0.3048, inch = 0.0254, hour = 3600, day = 86400;

constexpr auto spellings = std::to_array<Spelling>({
    {time, 1, " s sec secs second seconds "},
    {time, 60, " min mins minute minutes "},
    {time, hour, " h hr hrs hour hours "},
    {time, day, " d day days "},
    {length, 1, " m metre metres meter meters masl mamsl mmsl "},
    {length, 1e3, " km kilometre kilometres kilometer kilometers "},
    {length, 1e-2, " cm "},
    {length, foot, " ft foot feet "},
    {length, 1200.0 / 3937, " usft ftus ussurveyfoot footus "},
    {area, 1, " m2 m² "},
    {area, 1e4, " ha "},
    {area, 1e6, " km2 km² "},
    {depth, 1, " m "},
    {depth, 1e-2, " cm "},
    {depth, 1e-3, " mm kgm2 lm2 "},
    {depth, inch, " in inch inches "},
    {rain_rate, 1, " ms ms1 "},
    {rain_rate, 1e-3, " mms mms1 kgm2s kgm2s1 "},
    {rain_rate, 1e-3 / 60, " mmmin mmmin1 "},
    {rain_rate, 1e-3 / hour, " mmh mmhr mmhour mmh1 mmhr1 mmperh mmperhour "},
    {rain_rate, 1e-2 / hour, " cmh cmhr "},
    {rain_rate, 1e-3 / day, " mmd mmday mmd1 mmday1 mmperday "},
    {rain_rate, inch / hour, " inh inhr inhour "},
    {discharge, 1, " m3s m³s m3s1 m³s⁻¹ m3sec cms cumecs "},
    {discharge, 1e-3, " ls ls1 lps "},
    {discharge, 0.028316846592, " cfs ft3s ft³s "},
});

constexpr std::array examples{"s, min, h or d", "m, km or ft",  "m2, ha or km2",
                              "mm or in",       "mm/h or mm/d", "m3/s, l/s or cfs"};

} // namespace

std::optional<double> size_of(std::string_view unit, Measure measure) {
    for (const Spelling& spelling : spellings) {
        if (spelling.measure == measure && io::is_among(unit, spelling.words)) {
            return spelling.size;
        }
    }
    return {};
}

double require_unit(std::string_view unit, Measure measure, const std::string& what) {
    const std::optional<double> size = unit.empty() ? 1 : size_of(unit, measure);
    if (!size) {
        throw InputError(fmt::format("{} is in {}; give it in {}", what, io::excerpt(unit),
                                     examples[static_cast<int>(measure)]));
    }
    return *size;
}

std::string_view unit_words() {
    static const std::string all = [] {
        std::string words = " ";
        for (const Spelling& spelling : spellings) {
            words += spelling.words.substr(1);
        }
        return words;
    }();
    return all;
}

std::optional<Amount> parse_amount(std::string_view text) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc{} || !std::isfinite(number)) {
        return {};
    }
    return Amount{number, std::string(io::trim({end, text.end()}))};
}

Path unless_number(const std::string& text) {
    return io::parse_number(text) ? "" : text;
}

double seconds_of(const char* option, const std::string& text) {
    const Amount amount = parse_amount(text).value_or(Amount{});
    const bool is_time =
        amount.number > 0 && amount.unit.find_first_of("0123456789") == std::string::npos;
    refuse_if(!is_time, fmt::format("{} takes a time above 0, such as 600, 90min, 3h or 2d, not {}",
                                    option, io::excerpt(text)));
    return amount.number * require_unit(amount.unit, time, option);
}

double round_step(double limit) {
    constexpr std::array<double, 16> steps{0.1, 0.2, 0.5, 1,   2,   5,   10,   15,
                                           30,  60,  120, 300, 600, 900, 1800, 3600};
    return *(std::upper_bound(steps.begin() + 1, steps.end(), limit * (1 + 1e-9)) - 1);
}

} // namespace telar::app
