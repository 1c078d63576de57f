#include <telar/io/dates.hpp>
#include <telar/io/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <regex>

namespace telar::io {
namespace {

namespace chrono = std::chrono;

/// What a text says, before it is known whether its day or its month comes first.
struct Spelt {
    int year = 0, month = 1, day = 1, seconds = 0;
    Date::Detail detail = Date::Detail::day;
    int zone = 0;      ///< In seconds east of Greenwich.
    bool open = false; ///< The two may have to change places.
    bool zoned = false;
};

int number(const std::ssub_match& part) {
    return part.matched ? std::stoi(part.str()) : 0;
}

int month_of(const std::string& word) {
    constexpr std::array<std::string_view, 12> names{
        "january", "february", "march",     "april",   "may",      "june",
        "july",    "august",   "september", "october", "november", "december"};
    const auto* found =
        std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
    return static_cast<int>(found - names.begin()) + 1;
}

/// 2024-Mar, 2024-Mar-05, and the day of the year as in 2024-065.
std::optional<Spelt> spell_after_year(const std::string& text) {
    static const std::regex form(R"((\d{4})[- ](?:(\d{3})|([a-z]{3,9})(?:[- ](\d\d?))?))");
    std::smatch parts;
    if (!std::regex_match(text, parts, form)) {
        return std::nullopt;
    }
    const chrono::year year(number(parts[1]));
    const chrono::year_month_day day(chrono::sys_days(year / 1 / 0) +
                                     chrono::days(number(parts[2])));
    if (parts[2].matched) {
        return Spelt{number(parts[1]),
                     day.year() == year ? static_cast<int>(static_cast<unsigned>(day.month())) : 0,
                     static_cast<int>(static_cast<unsigned>(day.day()))};
    }
    return Spelt{number(parts[1]), month_of(parts[3]), parts[4].matched ? number(parts[4]) : 1, 0,
                 parts[4].matched ? Date::Detail::day : Date::Detail::month};
}

std::optional<Spelt> spell_day(const std::string& text) {
    static const std::regex year_first(
        R"((\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?|(\d\d)(\d\d)?)?)");
    static const std::regex year_last(R"((?:(\d\d?)([-/.]))?(\d\d?)[-/.] ?(\d{4}))");
    static const std::regex named(
        R"((?:[a-z]+day,? |(?:mon|tue|wed|thu|fri|sat|sun),? )?(?:(\d\d?)(?:st|nd|rd|th|\.)?[- /]?)?([a-z]{3,9})\.?[- /]?(?:(\d\d?)(?:st|nd|rd|th)?,?[- /])?(\d{4}))");
    using enum Date::Detail;
    std::smatch parts;
    if (std::regex_match(text, parts, year_first)) {
        const bool has_month = parts[2].matched || parts[4].matched;
        const bool has_day = parts[3].matched || parts[5].matched;
        return Spelt{
            number(parts[1]), has_month ? number(parts[2]) + number(parts[4]) : 1,
            has_day ? number(parts[3]) + number(parts[5]) : 1, 0,
            static_cast<Date::Detail>(static_cast<int>(has_month) + static_cast<int>(has_day))};
    }
    if (std::regex_match(text, parts, year_last)) {
        // Nobody puts the month first between points.
        return Spelt{number(parts[4]),
                     number(parts[3]),
                     parts[1].matched ? number(parts[1]) : 1,
                     0,
                     parts[1].matched ? day : month,
                     0,
                     parts[1].matched && parts[2] != "."};
    }
    if (std::regex_match(text, parts, named) && !(parts[1].matched && parts[3].matched)) {
        const bool has_day = parts[1].matched || parts[3].matched;
        return Spelt{number(parts[4]), month_of(parts[2]),
                     has_day ? number(parts[1]) + number(parts[3]) : 1, 0, has_day ? day : month};
    }
    return spell_after_year(text);
}

std::optional<Spelt> spell(const std::string& given) {
    static const std::regex timed(
        R"((.*\d),?[t ] ?(\d\d?):(\d\d)(?::(\d\d)(?:\.0+)?)? ?(am|pm)? ?(z|utc|gmt|([-+])(\d\d):?(\d\d)?)?)");
    const std::string text = folded(given.substr(0, 64));
    std::smatch parts;
    if (text.find(':') == std::string::npos || !std::regex_match(text, parts, timed)) {
        return spell_day(text);
    }
    std::optional<Spelt> spelt = spell_day(parts[1]);
    const int hour = parts[5].matched
                         ? number(parts[2]) % 12 + 12 * static_cast<int>(parts[5] == "pm")
                         : number(parts[2]);
    const int seconds = 3600 * hour + 60 * number(parts[3]) + number(parts[4]);
    if (!spelt || spelt->detail != Date::Detail::day || seconds > 86400 || number(parts[3]) > 59 ||
        number(parts[4]) > 59) {
        return std::nullopt;
    }
    spelt->seconds = seconds;
    spelt->zone = (parts[7] == "-" ? -1 : 1) * (3600 * number(parts[8]) + 60 * number(parts[9]));
    spelt->zoned = parts[6].matched;
    return spelt;
}

} // namespace

std::string Date::text() const {
    const chrono::year_month_day own = day();
    const chrono::hh_mm_ss clock(time - chrono::floor<chrono::days>(time));
    const std::string whole =
        fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(own.year()),
                    static_cast<unsigned>(own.month()), static_cast<unsigned>(own.day()),
                    clock.hours().count(), clock.minutes().count(), clock.seconds().count());
    return whole.substr(0, std::array{4, 7, 10, 19}[static_cast<int>(detail)]);
}

std::vector<Date> parse_dates(std::span<const std::string> texts, const std::filesystem::path& path,
                              std::span<const std::size_t> lines) {
    std::vector<Spelt> all;
    for (std::size_t at = 0; at < texts.size(); ++at) {
        const std::optional<Spelt> spelt = spell(texts[at]);
        if (!spelt) {
            fail_at(path, lines[at],
                    excerpt(texts[at]) +
                        " is not a date; write it as 2024-03-31, with the year in four digits");
        }
        all.push_back(*spelt);
    }
    const auto first = [&](auto test) {
        return std::ranges::find_if(all,
                                    [&](const Spelt& each) { return each.open && test(each); }) -
               all.begin();
    };
    const bool month_first = first([](const Spelt& each) { return each.month > 12; }) <
                             first([](const Spelt& each) { return each.day > 12; });
    const auto unclear =
        static_cast<std::size_t>(first([](const Spelt& each) { return each.day != each.month; }));
    if (unclear < all.size() && first([](const Spelt& each) {
                                    return std::max(each.day, each.month) > 12;
                                }) == std::ssize(all)) {
        fail_at(path, lines[unclear],
                excerpt(texts[unclear]) +
                    " may have its day or its month first; write the dates as 2024-03-31");
    }
    const bool timed =
        std::ranges::any_of(all, [](const Spelt& each) { return each.seconds != 0; });
    // The local clock says what day it is. Only times of several zones need a common one.
    const bool zones = timed && std::ranges::any_of(all, [&](const Spelt& each) {
                           return each.zone != all[0].zone;
                       });
    std::vector<Date> dates;
    for (Spelt& each : all) {
        const std::size_t at = dates.size();
        if (each.open && month_first) {
            std::swap(each.day, each.month);
        }
        const chrono::year_month_day day{chrono::year(each.year), chrono::month(each.month),
                                         chrono::day(each.day)};
        if (!day.ok() || each.detail != all[0].detail) {
            fail_at(path, lines[at],
                    day.ok() ? fmt::format("{} and {} are not both days, months or years",
                                           excerpt(texts[at]), excerpt(texts[0]))
                             : "the calendar has no " + excerpt(texts[at]));
        }
        const chrono::seconds shift(zones ? each.zone : 0);
        dates.push_back(
            {chrono::sys_days(day) + chrono::seconds(each.seconds) - shift,
             timed ? Date::Detail::time : each.detail,
             each.zoned ? std::optional(chrono::seconds(each.zone) - shift) : std::nullopt});
    }
    return dates;
}

} // namespace telar::io
