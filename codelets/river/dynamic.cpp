#include <telar/codelets/river/hydraulics.hpp>

#include <vector>

namespace telar::river {
namespace {

/// Linear in the changes of a link's depths and discharges, at its upper end and its lower.
struct Equation {
    double depth, discharge, depth_below, arriving, right;
};
using Box = std::array<Equation, 2>;

class Stepper {
public:
    Stepper(const Waterway& way, Scheme scheme, std::span<Water> waters)
        : way_(way), scheme_(scheme), now_(waters), rows_(waters.size()) {}

    /// Leaves the waters undefined if it notes trouble.
    void step(Forcing from, Forcing to, double seconds, Ledger& ledger) {
        old_.assign(now_.begin(), now_.end());
        seconds_ = seconds;
        const double theta = scheme_.linear ? 1 : scheme_.theta;
        for (std::size_t at = 0; at < rows_.size(); ++at) {
            const Node& node = way_.nodes[at];
            rows_[at].lateral =
                0.5 * node.share * (source(from, node.lateral) + source(to, node.lateral));
            ledger.inflow +=
                seconds * (rows_[at].lateral +
                           std::lerp(source(from, node.inflow), source(to, node.inflow), theta));
        }
        // Newton's error is about the square of the last change.
        for (int round = 1; !correct(to, ledger); ++round) {
            if (scheme_.linear || round == 25) {
                ledger.trouble =
                    now_[ledger.troubled_node].depth < 0.25 * old_[ledger.troubled_node].depth
                        ? Trouble::dry
                        : Trouble::unsettled;
                return;
            }
        }
        ledger.outflow += seconds * std::lerp(old_.back().discharge, now_.back().discharge, theta);
        inspect(way_, now_, ledger);
    }

private:
    struct Row {
        double lateral = 0;
        Line discharge;       ///< In its own depth,
        Line depth, arriving; ///< and these in that below.
        double change = 0;
    };

    Box preissmann(std::size_t at) const {
        const Node& node = way_.nodes[at];
        const Water& up = now_[at];
        const Water& down = now_[node.below];
        const Water& was = old_[at];
        const Water& was_down = old_[node.below];
        const double theta = scheme_.theta;
        const double inertia = 0.5 * node.length / seconds_;
        const double weight = 0.5 * gravity * (up.wet.area + down.wet.area);
        const double push = 0.5 * gravity * head(node, up, down);
        // The derivatives at one end, whose sign is −1 upstream.
        const auto by_depth = [&](double flow, const Wetted& wet, double sign) {
            return theta * (wet.top * push - sign * gravity * wet.area * froude_squared(flow, wet) +
                            weight * (sign - node.length * friction(flow, wet) * wet.growth /
                                                 wet.conveyance));
        };
        const auto by_flow = [&](double flow, const Wetted& wet, double sign) {
            return inertia +
                   theta * (2 * sign * wet.beta * flow / wet.area +
                            weight * node.length * std::abs(flow) / std::pow(wet.conveyance, 2));
        };
        const auto room = [&](const Water& end) {
            return 0.5 * (node.length * end.wet.top + node.storage) / seconds_;
        };
        return {
            {{room(up), -theta, room(down), theta,
              rows_[at].lateral -
                  (volume(node, up, down) - volume(node, was, was_down)) / seconds_ -
                  theta * (up.arriving - up.discharge) -
                  (1 - theta) * (was.arriving - was.discharge)},
             {by_depth(up.discharge, up.wet, -1), by_flow(up.discharge, up.wet, -1),
              by_depth(up.arriving, down.wet, 1), by_flow(up.arriving, down.wet, 1),
              -inertia * (up.discharge - was.discharge + up.arriving - was.arriving) -
                  theta * momentum(node, up, down) - (1 - theta) * momentum(node, was, was_down)}}};
    }

    /// The names are those of docs/river-channel.md.
    Box linear(std::size_t at) const {
        const Node& node = way_.nodes[at];
        const Water& up = now_[at];
        const Water& down = now_[node.below];
        const double r = seconds_ / node.length;
        const double b = up.wet.top + down.wet.top + 2 * node.storage / node.length;
        const double speed = 0.5 * (up.wet.beta * up.discharge / up.wet.area +
                                    down.wet.beta * up.arriving / down.wet.area);
        const double c1 = 4 * r * speed;
        const auto c2 = [&](double flow, const Wetted& wet) {
            return gravity * seconds_ * wet.area * std::abs(flow) / std::pow(wet.conveyance, 2);
        };
        const auto c3 = [&](double flow, const Wetted& wet) {
            return gravity * seconds_ * friction(flow, wet) *
                   (wet.top - 2 * wet.area * wet.growth / wet.conveyance);
        };
        const double g = r * gravity *
                         (up.wet.area * (1 - froude_squared(up.discharge, up.wet)) +
                          down.wet.area * (1 - froude_squared(up.arriving, down.wet)));
        const double depth = 0.5 * (up.depth + down.depth);
        const double widening =
            way_.wet(way_.nodes[node.below], depth).area - way_.wet(node, depth).area;
        const double c2_up = c2(up.discharge, up.wet);
        const double c2_down = c2(up.arriving, down.wet);
        return {{{b, -4 * r, b, 4 * r, 4 * r * (rows_[at].lateral - up.arriving + up.discharge)},
                 {c3(up.discharge, up.wet) - g, 1 + 2 * c2_up - c1, c3(up.arriving, down.wet) + g,
                  1 + 2 * c2_down + c1,
                  (c1 - c2_up) * up.discharge - (c1 + c2_down) * up.arriving +
                      g * (up.depth - down.depth) +
                      r * gravity * (up.wet.area + down.wet.area) * node.drop +
                      2 * r * speed * speed * widening}}};
    }

    Box box(std::size_t at) const {
        const Node& node = way_.nodes[at];
        if (node.length > 0) {
            return scheme_.linear ? linear(at) : preissmann(at);
        }
        const Water& up = now_[at];
        return {{{0, -1, 0, 1, up.discharge - up.arriving},
                 {-1, 0, 1, 0, up.depth + node.drop - now_[node.below].depth}}};
    }

    /// From the sources to the mouth, whose change of depth it returns.
    double eliminate(Forcing forcing) {
        for (std::size_t at = 0; at < rows_.size(); ++at) {
            rows_[at].discharge = {0, source(forcing, way_.nodes[at].inflow) - now_[at].discharge};
        }
        for (std::size_t at = 0; at + 1 < rows_.size(); ++at) {
            Row& row = rows_[at];
            Box both = box(at);
            for (Equation& equation : both) {
                equation.depth += equation.discharge * row.discharge.slope;
                equation.right -= equation.discharge * row.discharge.offset;
            }
            const auto& [one, two] = both;
            const double inverse = 1 / (one.depth * two.arriving - two.depth * one.arriving);
            row.depth = {inverse *
                             (two.depth_below * one.arriving - one.depth_below * two.arriving),
                         inverse * (one.right * two.arriving - two.right * one.arriving)};
            row.arriving = {inverse * (two.depth * one.depth_below - one.depth * two.depth_below),
                            inverse * (one.depth * two.right - two.depth * one.right)};
            Line& below = rows_[way_.nodes[at].below].discharge;
            below = {below.slope + row.arriving.slope,
                     below.offset + now_[at].arriving + row.arriving.offset};
        }
        const Water& mouth = now_.back();
        if (way_.mouth.kind == Mouth::Kind::stage) {
            return forcing.back() - mouth.depth;
        }
        const Line out = outflow(way_, mouth.depth, mouth.wet);
        const Line& in = rows_.back().discharge;
        return (mouth.discharge + in.offset - out.offset) / (out.slope - in.slope);
    }

    /// One step of Newton's, shortened if a depth would fall too far. Returns whether it was the
    /// last, and notes the node that moved most.
    bool correct(Forcing forcing, Ledger& ledger) {
        rows_.back().change = eliminate(forcing);
        double most = 0;
        double part = 1;
        for (std::size_t at = rows_.size(); at-- > 0;) {
            Row& row = rows_[at];
            row.change =
                at + 1 == rows_.size() ? row.change : row.depth(rows_[way_.nodes[at].below].change);
            const double relative = row.change / now_[at].depth;
            const double size = std::isfinite(relative) ? std::abs(relative) : HUGE_VAL;
            ledger.troubled_node = size > most ? at : ledger.troubled_node;
            most = std::max(most, size);
            part = relative < -0.8 ? std::min(part, -0.8 / relative) : part;
        }
        for (std::size_t at = 0; at < rows_.size(); ++at) {
            const Row& row = rows_[at];
            Water& water = now_[at];
            water.depth += part * row.change;
            water.discharge += part * row.discharge(row.change);
            water.arriving += part * row.arriving(rows_[way_.nodes[at].below].change);
            water.wet = way_.wet(way_.nodes[at], water.depth);
        }
        return scheme_.linear ? part == 1 && std::isfinite(most) : most < 1e-8;
    }

    const Waterway& way_;
    Scheme scheme_;
    std::span<Water> now_;
    std::vector<Water> old_;
    std::vector<Row> rows_;
    double seconds_ = 0;
};

} // namespace

void FlowDown::cpu(In<Node> nodes, In<double> forcing, In<Layer> layers, In<RatingPoint> rating,
                   Mouth mouth, Scheme scheme, InOut<Water> waters, InOut<Ledger> ledger,
                   Out<Reading> readings) {
    constexpr int most_parts = 64;
    const Waterway way{nodes, layers, rating, mouth};
    Stepper stepper(way, scheme, waters);
    std::vector<Water> start;
    std::array<std::vector<double>, 2> ends;
    Ledger& book = ledger[0];
    for (std::size_t row = 0; row < readings.rows && book.trouble == Trouble::none; ++row) {
        const auto set_end = [&](double part) {
            std::swap(ends[0], ends[1]);
            ends[1].resize(forcing.columns);
            for (std::size_t column = 0; column < forcing.columns; ++column) {
                ends[1][column] = std::lerp(forcing(row, column), forcing(row + 1, column), part);
            }
        };
        start.assign(waters.begin(), waters.end());
        // A step that fails is tried again in parts.
        Ledger tried;
        for (int parts = 1; parts == 1 || (parts <= most_parts && tried.trouble != Trouble::none);
             parts *= 4) {
            std::ranges::copy(start, waters.begin());
            tried = book;
            tried.split_steps += parts > 1 ? 1 : 0;
            set_end(0);
            for (int part = 1; part <= parts && tried.trouble == Trouble::none; ++part) {
                set_end(1.0 * part / parts);
                stepper.step(ends[0], ends[1], scheme.step / parts, tried);
            }
        }
        if (tried.trouble == Trouble::none) {
            book = tried;
            ++book.steps;
            way.read(waters, &readings(row, 0));
        } else {
            book.trouble = tried.trouble;
            book.troubled_node = tried.troubled_node;
        }
    }
}

} // namespace telar::river
