#pragma once

#include <telar/geometry/box.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace telar::app {

/// The parts of one option's value. What is wrong is thrown as an InputError that quotes it.
class Words {
public:
    /// Skips `prefix` characters. `form` says what was expected.
    Words(std::string_view option, std::string_view text, std::string form, char separator = ',',
          std::size_t prefix = 0);

    std::size_t size() const { return words_.size(); }
    const std::string& operator[](std::size_t at) const { return words_[at]; }

    /// Requires one of two numbers of words.
    void expect(std::size_t some, std::size_t other) const;
    void require(bool condition, std::string_view cause) const;

    double number(std::size_t at) const;
    std::size_t count(std::size_t at) const; ///< From 1.
    Point point(std::size_t at) const;

private:
    std::string name_, form_;
    std::vector<std::string> words_;
};

} // namespace telar::app
