#include "calendar.hpp"

#include "../common/job.hpp"

#include <fmt/core.h>

#include <set>

namespace telar::app {
namespace {

namespace chrono = std::chrono;

double days_of(chrono::sys_seconds time) {
    return chrono::duration<double, chrono::days::period>(time.time_since_epoch()).count();
}

/// The months are counted from January of the year 0.
chrono::sys_seconds start_of(int months) {
    return chrono::sys_days((chrono::year(0) / 1 + chrono::months(months)) / 1);
}

int months_of(const io::Date& date) {
    return 12 * static_cast<int>(date.day().year()) +
           static_cast<int>(static_cast<unsigned>(date.day().month())) - 1;
}

/// The one that holds a date, without its steps, and its place in the order.
std::pair<std::int64_t, Span> span_of(const io::Date& date, Grouping kind, bool pooled) {
    constexpr std::array month_names{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    const int month = months_of(date);
    const auto days = [](int first, int count) {
        return std::array{days_of(start_of(first)), days_of(start_of(first + count))};
    };
    if (kind == Grouping::month) {
        return {pooled ? month % 12 : month,
                {pooled ? month_names[month % 12] : date.text().substr(0, 7), {}, days(month, 1)}};
    }
    if (kind == Grouping::season) {
        const int season = (month + 1) / 3;
        const std::string name = std::array{"DJF", "MAM", "JJA", "SON"}[season % 4];
        return {pooled ? season % 4 : season,
                {pooled ? name : fmt::format("{:04}-{}", season / 4, name),
                 {},
                 days(3 * season - 1, 3)}};
    }
    if (kind == Grouping::year) {
        return {month / 12, {date.text().substr(0, 4), {}, days(month / 12 * 12, 12)}};
    }
    return {kind == Grouping::all ? 0 : date.time.time_since_epoch().count(),
            {kind == Grouping::all ? "all" : date.text(),
             {},
             {days_of(date.time), days_of(end_of(date))}}};
}

} // namespace

chrono::sys_seconds end_of(const io::Date& date) {
    if (date.detail >= io::Date::Detail::day) {
        return date.time + chrono::days(date.detail == io::Date::Detail::day ? 1 : 0);
    }
    return start_of(months_of(date) + (date.detail == io::Date::Detail::year ? 12 : 1));
}

std::vector<Span> spans_of(const std::vector<io::Date>& dates, Grouping kind, bool pooled) {
    const bool by_months = kind == Grouping::month || kind == Grouping::season;
    if (dates.empty()) {
        refuse_if(by_months || kind == Grouping::year,
                  "months, seasons and years need a column of dates (see --date)");
        return {{"all", {0}, {}}};
    }
    refuse_if(by_months && dates[0].detail == io::Date::Detail::year,
              "the dates are years, and have no months or seasons");
    std::map<std::int64_t, Span> ordered;
    for (std::size_t step = 0; step < dates.size(); ++step) {
        auto [key, own] = span_of(dates[step], kind, pooled);
        Span& span = ordered.try_emplace(key, own).first->second;
        span.steps.push_back(step);
        span.days[1] = own.days[1];
    }
    std::vector<Span> spans;
    for (auto& [key, span] : ordered) {
        // An axis of time ascends, so a pooled span begins after the one before it.
        while (!spans.empty() && span.days[0] <= spans.back().days[0]) {
            const chrono::year_month_day day{
                chrono::sys_days(chrono::days(static_cast<int>(span.days[0])))};
            span.days[0] = days_of(chrono::sys_days(day + chrono::years(1)));
        }
        span.days[1] = std::max(span.days[0], span.days[1]);
        if (pooled && by_months) {
            std::set<int> months;
            std::ranges::for_each(span.steps,
                                  [&](std::size_t step) { months.insert(months_of(dates[step])); });
            span.years = std::max(1.0, static_cast<double>(months.size()) /
                                           (kind == Grouping::season ? 3 : 1));
        }
        spans.push_back(std::move(span));
    }
    return spans;
}

} // namespace telar::app
