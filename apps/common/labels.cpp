#include "labels.hpp"

namespace telar::app {

void Labels::add(std::string_view text) {
    // Files are mostly sorted by one of their labels.
    if (!rows.empty() && texts[rows.back()] == text) {
        rows.push_back(rows.back());
        return;
    }
    const auto [found, fresh] = index.try_emplace(std::string(text), texts.size());
    if (fresh) {
        texts.emplace_back(text);
        firsts.push_back(rows.size());
    }
    rows.push_back(found->second);
}

void Labels::add_new(std::string text) {
    firsts.push_back(rows.size());
    rows.push_back(texts.size());
    texts.push_back(std::move(text));
}

DateColumns::DateColumns(Sheaf& sheaf, const std::string& given, bool unnamed) {
    if (!given.empty()) {
        add(sheaf, {given}, "", 0, true);
        return;
    }
    bool days = add(sheaf, {"date", "datetime", "timestamp"});
    if (!days && add(sheaf, {"year"})) {
        days = add(sheaf, {"month"}, "-")
                   ? add(sheaf, {"day"}, "-")
                   : add(sheaf, {"doy", "day_of_year", "yday", "day"}, "-", 3);
    }
    if (days && !add(sheaf, {"time"}, " ") && add(sheaf, {"hour"}, " ") &&
        !add(sheaf, {"minute"}, ":", 2)) {
        ending_ = ":00";
    }
    if (!exist() && !add(sheaf, {"time", "day", "month"}) && unnamed) {
        add(sheaf, {"", "Unnamed: 0"});
    }
}

bool DateColumns::add(Sheaf& sheaf, const std::vector<std::string>& names, const char* joint,
                      std::size_t width, bool needed) {
    if (!needed && !sheaf.has(names)) {
        return false;
    }
    // A row's columns come in the order in which they were added.
    sheaf.add(names, [this, joint, width, place = count_++](std::string_view text) {
        text_.resize(place == 0 ? 0 : text_.size());
        text_.append(joint).append(width - std::min(width, text.size()), '0').append(text);
        if (place + 1 == count_) {
            labels_.add(text_ += ending_);
        }
    });
    return true;
}

std::vector<std::uint32_t> DateColumns::steps(const Sheaf& sheaf, std::vector<io::Date>& dates) {
    if (!exist()) {
        return std::vector<std::uint32_t>(sheaf.table.rows());
    }
    std::vector<std::size_t> lines(labels_.texts.size());
    std::ranges::transform(labels_.firsts, lines.begin(),
                           [&](std::size_t row) { return sheaf.table.lines[row]; });
    const std::vector<io::Date> parsed = io::parse_dates(labels_.texts, sheaf.text.path, lines);
    dates = parsed;
    std::ranges::sort(dates, {}, &io::Date::time);
    dates.erase(std::ranges::unique(dates, {}, &io::Date::time).begin(), dates.end());
    std::vector<std::uint32_t> places(parsed.size());
    std::ranges::transform(parsed, places.begin(), [&](const io::Date& date) {
        return std::ranges::lower_bound(dates, date.time, {}, &io::Date::time) - dates.begin();
    });
    std::ranges::for_each(labels_.rows, [&](std::uint32_t& label) { label = places[label]; });
    return std::move(labels_.rows);
}

} // namespace telar::app
