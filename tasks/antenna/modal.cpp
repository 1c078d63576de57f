#include <telar/tasks/antenna/operator.hpp>
#include <telar/tasks/antenna/radiator.hpp>

namespace telar::antenna {
namespace {

std::vector<Ring> rings_of(const Rings& rings) {
    std::vector<Ring> all(rings.circles.size());
    std::ranges::transform(rings.circles, all.begin(), [](const Rings::Circle& circle) {
        const double radius = std::hypot(circle.rho, circle.z);
        return Ring{circle.z / radius, circle.rho / radius, radius, 1};
    });
    return all;
}

/// Z as the facets' spherical modes, and those modes' fields at the receivers.
template <class T>
class Modal final : public Reciprocal<T> {
public:
    Modal(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan)
        : radiator_(Radiator<T>::make(runtime, grain, link, plan)),
          receivers_(runtime, grain, link.receivers, plan.rings.order, link.sides, plan.cost),
          harmonics_(runtime, grain.hints(), radiator_->degrees, rings_of(plan.rings),
                     plan.rings.members, plan.rings.turns, receivers_.sites) {}

private:
    const End<T>& end(int index) const override {
        return index == 0 ? radiator_->facets : receivers_;
    }

    void carry(int from) override {
        from == 0 ? harmonics_.synthesise(radiator_->emit())
                  : radiator_->absorb(harmonics_.analyse());
    }

    std::unique_ptr<Radiator<T>> radiator_;
    End<T> receivers_;
    Harmonics<T> harmonics_;
};

} // namespace

template <class T>
std::unique_ptr<Operator<T>> make_modal(Runtime& runtime, const Grain& grain, const Link& link,
                                        const Plan& plan) {
    return std::make_unique<Modal<T>>(runtime, grain, link, plan);
}

template std::unique_ptr<Operator<float>> make_modal(Runtime&, const Grain&, const Link&,
                                                     const Plan&);
template std::unique_ptr<Operator<double>> make_modal(Runtime&, const Grain&, const Link&,
                                                      const Plan&);

} // namespace telar::antenna
