#pragma once

// The columns of text that say whose a value is, and of when.

#include "places.hpp"

#include <telar/io/dates.hpp>

#include <unordered_map>

namespace telar::app {

/// The different texts of a column, in the order in which they first come.
struct Labels {
    void add(std::string_view text);
    /// For a row that is known to be like no other. It cannot be looked up.
    void add_new(std::string text);
    auto taker() {
        return [this](std::string_view text) { add(text); };
    }

    std::vector<std::string> texts;
    std::vector<std::size_t> firsts; ///< The row in which each comes first.
    std::vector<std::uint32_t> rows; ///< The text of each row.
    std::unordered_map<std::string, std::uint32_t> index;
};

/// The one column of a date, or the several of its parts.
class DateColumns {
public:
    /// Adds them to a sheaf. As a last resort it takes an `unnamed` one.
    DateColumns(Sheaf& sheaf, const std::string& given, bool unnamed);

    bool exist() const { return count_ > 0; }
    /// The step of each row, once the sheaf is read. It sets the dates.
    std::vector<std::uint32_t> steps(const Sheaf& sheaf, std::vector<io::Date>& dates);

private:
    /// If the sheaf has it, or it is `needed`. Its text follows a joint, padded with zeros to a
    /// width.
    bool add(Sheaf& sheaf, const std::vector<std::string>& names, const char* joint = "",
             std::size_t width = 0, bool needed = false);

    std::size_t count_ = 0;
    std::string text_, ending_;
    Labels labels_;
};

} // namespace telar::app
