#pragma once

#include <telar/io/table.hpp>

#include <complex>
#include <map>

namespace telar::app {

/// A table whose quantities are columns, or constants in `# key = value` lines above them, in any
/// of the usual units. Ask for the quantities, then `read`. Faults are thrown as InputError.
class Quantities {
public:
    enum class Kind { plain, length, angle, frequency, field, phase };

    /// The value in a row: in metres, degrees, hertz or volts a metre.
    using Value = std::function<double(std::size_t row)>;
    using Reading = std::function<std::complex<double>(std::size_t row)>;
    using Names = std::vector<std::string>;

    /// The header is the line that has the first of these pairs of columns that any line has.
    /// `scale` is the metres in a length of no stated unit.
    Quantities(const std::filesystem::path& path, const std::vector<std::array<Names, 2>>& anchors,
               const char* needed, std::optional<double> scale);
    Quantities(const Quantities&) = delete;
    Quantities& operator=(const Quantities&) = delete;

    bool has_column(const Names& names) const;
    /// Empty if the file has no such column, or constant.
    Value column(const Names& names, Kind kind);
    Value value(const Names& names, Kind kind);
    /// NAME_re and NAME_im, or a magnitude and a phase.
    bool has_reading(const std::string& name) const;
    Reading reading(const std::string& name);

    /// The numbers, or the text, of a line above the header.
    std::vector<double> constants(const Names& names, Kind kind) const;
    std::string text(const Names& names) const;

    /// Returns the rows in which no value is missing. Without `allow_nan` that is all of them.
    std::vector<std::size_t> read(bool allow_nan);
    const std::vector<std::size_t>& lines() const { return table_.lines; }
    [[noreturn]] void fail(std::size_t line, std::string_view cause) const;

private:
    struct Key {
        std::string unit, value;
        std::size_t line;
        std::size_t changed = 0; ///< The first line that gives it another value.
    };

    const Key* key(const Names& names) const;
    double factor(Kind kind, const std::string& unit, const std::string& name,
                  std::size_t line) const;
    static Names parts(const std::string& name, int part);

    io::Text text_;
    double scale_;
    std::vector<io::Column> anchor_, columns_;
    std::vector<Kind> kinds_;
    std::map<std::string, Key> keys_;
    io::Table table_;
};

} // namespace telar::app
