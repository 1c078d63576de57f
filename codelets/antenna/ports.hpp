#pragma once

// Between the solver's vectors and the dipoles. A port is a facet or a sample. It has a few
// channels, which are its rows of a vector, and one site or, for a real probe, several.

#include <telar/codelets/antenna/dipole.hpp>
#include <telar/codelets/blocks/loops.hpp>

namespace telar::antenna {

/// A port's three axes, times its weight.
template <class T>
using Frame = std::array<Vector<T>, 3>;

/// One dipole that a channel drives. A table has a row of them for each of a port's sites.
template <class T>
struct Feed {
    Complex<T> strength;
    std::uint16_t channel, kind, axis; ///< Kind 0 is electric, and 1 magnetic.

    template <class To>
    TELAR_PORTABLE Feed<To> as() const {
        return {strength.template as<To>(), channel, kind, axis};
    }
};

/// The dipoles at one of a port's sites, if `drive(channel)` drives it.
template <class T, class Drive>
TELAR_PORTABLE Dual<T> driven(const Frame<T>& frame, In<Feed<T>> feeds, std::uint32_t site,
                              Drive drive) {
    Dual<T> dipoles{};
    for (std::size_t index = 0; index < feeds.columns; ++index) {
        const Feed<T>& feed = feeds(site, index);
        const Complex<T> amount = feed.strength * drive(feed.channel);
        feed.kind == 0 ? add_along(dipoles.part[0], frame[feed.axis], amount)
                       : add_along(dipoles.part[1], frame[feed.axis], amount);
    }
    return dipoles;
}

struct PortWork {
    std::uint32_t first = 0; ///< The first row of the task's tile.
    std::uint32_t channels = 1;
    bool conjugated = false; ///< The vector is; as on both ends of an adjoint product.
};

/// `order` has, for each row of dipoles, its port times the sites of a port plus its site there.
template <class T>
struct Drive {
    static constexpr auto name = "drive_dipoles";
    static double cost(Out<Dual<T>> dipoles, Across<Complex<T>>, In<Feed<T>> feeds, auto...) {
        return 80.0 * dipoles.size() * feeds.columns;
    }

    template <class Loops>
    static void run(Loops& loops, Out<Dual<T>> dipoles, Across<Complex<T>> x, In<Feed<T>> feeds,
                    In<Frame<T>> frames, In<std::uint32_t> order, PortWork work) {
        const auto sides = static_cast<std::uint32_t>(x.columns);
        const auto sites = static_cast<std::uint32_t>(feeds.rows);
        const T sign = work.conjugated ? -1 : 1;
        loops.each(dipoles.size(), [=] TELAR_STEP(std::uint32_t index) {
            const std::uint32_t row = sides == 1 ? index : index / sides;
            const std::uint32_t site = order[work.first + row];
            const std::uint32_t port = sites == 1 ? site : site / sites;
            const Complex<T>* values = x.row(port * work.channels) + (index - row * sides);
            dipoles[index] =
                driven(frames[port], feeds, site - port * sites, [&](std::size_t channel) {
                    return Complex<T>{values[channel * sides].re,
                                      sign * values[channel * sides].im};
                });
        });
    }
};

/// `rows` is the inverse of Drive's order.
template <class T>
struct Read {
    static constexpr auto name = "read_fields";
    static double cost(Out<Complex<T>> y, Across<Dual<T>>, In<Feed<T>> feeds, auto...) {
        return 40.0 * y.size() * feeds.size();
    }

    template <class Loops>
    static void run(Loops& loops, Out<Complex<T>> y, Across<Dual<T>> fields, In<Feed<T>> feeds,
                    In<Frame<T>> frames, In<std::uint32_t> rows, PortWork work) {
        const auto sides = static_cast<std::uint32_t>(y.columns);
        const std::uint32_t first = work.first / work.channels;
        const T sign = work.conjugated ? -1 : 1;
        loops.each(y.size() / work.channels, [=] TELAR_STEP(std::uint32_t index) {
            const std::size_t own = sides == 1 ? index : index / sides;
            const std::size_t side = index - own * sides;
            Complex<T>* values = &y(own * work.channels, side);
            for (std::size_t channel = 0; channel < work.channels; ++channel) {
                values[channel * sides] = Complex<T>::zero();
            }
            for (std::size_t site = 0; site < feeds.rows; ++site) {
                const Dual<T>& field = fields.row(rows[(first + own) * feeds.rows + site])[side];
                for (std::size_t at = 0; at < feeds.columns; ++at) {
                    const Feed<T>& feed = feeds(site, at);
                    const Complex<T> reading = feed.strength * along(frames[first + own][feed.axis],
                                                                     field.part[feed.kind]);
                    values[std::size_t{feed.channel} * sides].add(T(1 - 2 * feed.kind),
                                                                  {reading.re, sign * reading.im});
                }
            }
        });
    }
};

} // namespace telar::antenna
