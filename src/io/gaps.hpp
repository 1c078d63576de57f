#pragma once

// Numbers that stand for no data.

#include <atomic>
#include <span>
#include <string>
#include <vector>

namespace telar::io {

/// −9999 and its like.
bool is_usual_mark(double value);

/// Makes NaN of a mark, which is compared as a float if the values were `floats`.
template <class T>
void blank(std::span<T> values, double mark, bool floats = false);

/// The marks that a user declares, and those that seem to have been forgotten. Several threads may
/// use it at once.
class Gaps {
public:
    /// Blanks the declared marks, and notes a usual one that lies far beyond the other values.
    template <class T>
    void screen(std::span<T> values, bool floats = false) const;
    std::vector<double> noted() const;
    /// Empty if none was noted. `option` would declare it.
    std::string warning(const char* option) const;

    std::vector<double> declared;

private:
    mutable std::atomic<unsigned> noted_ = 0; ///< A bit for each usual mark.
};

} // namespace telar::io
