#pragma once

// Vectors on the host have the rows and columns of those in tiles.

#include <telar/tasks/antenna/operator.hpp>

namespace telar::antenna {

template <class T>
Vectors<T> filled(const Vectors<T>& vectors, std::span<const Phasor> values, double scale = 1) {
    vectors.generate([&](std::size_t index) {
        return Complex<double>{scale * values[index].real(), scale * values[index].imag()}.as<T>();
    });
    return vectors;
}

/// On every rank.
template <class T>
std::vector<Phasor> gathered(const Vectors<T>& vectors) {
    std::vector<Phasor> values;
    values.reserve(vectors.rows() * vectors.columns());
    for (const auto& tile : vectors) {
        std::ranges::transform(tile.read(), std::back_inserter(values),
                               [](Complex<T> value) { return Phasor(value.re, value.im); });
        tile.flush();
    }
    return values;
}

/// The factor that takes the largest of the values to about 1, where single precision holds them.
double normaliser(std::span<const Phasor> values);

/// Some rows of a product, pair by pair and in double precision: those of the receivers that are
/// nearest to the centre, and others from all over.
class Check {
public:
    /// The link's poses must outlive it.
    Check(Runtime& runtime, const Grain& grain, const Link& link);

    void submit(std::span<const Phasor> x) const;
    /// The root mean square of y's error there, over that of y, for the worst side. Collective.
    double error(std::span<const Phasor> y) const;

private:
    std::vector<std::uint32_t> receivers_;
    std::vector<Pose> poses_;
    Link link_;
    std::unique_ptr<Operator<double>> matrix_;
    Vectors<double> exact_;
};

/// Z·x times the link's gain, by the cheapest plan that passes its check. Collective.
std::vector<Phasor> radiate(Runtime& runtime, const Link& link, Demand demand,
                            std::span<const Phasor> x);

} // namespace telar::antenna
