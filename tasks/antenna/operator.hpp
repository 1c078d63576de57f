#pragma once

#include <telar/tasks/antenna/end.hpp>
#include <telar/tasks/blocks/indices.hpp>

namespace telar::antenna {

/// Z, from the currents on a link's facets to what its receivers read. The link must outlive it.
template <class T>
class Operator {
public:
    virtual ~Operator() = default;

    // Undefined vectors of the two shapes.
    virtual Vectors<T> unknowns() const = 0;
    virtual Vectors<T> readings() const = 0;

    /// Submits y = Z·x.
    virtual void forward(const Vectors<T>& x, const Vectors<T>& y) = 0;
    /// Submits x = Zᴴ·y.
    virtual void adjoint(const Vectors<T>& y, const Vectors<T>& x) = 0;
};

template <class T>
std::unique_ptr<Operator<T>> make_operator(Runtime& runtime, const Grain& grain, const Link& link,
                                           const Plan& plan);

/// An operator that carries the dipoles of either end to the fields at the other.
template <class T>
class Reciprocal : public Operator<T> {
public:
    Vectors<T> unknowns() const final { return end(0).vectors(); }
    Vectors<T> readings() const final { return end(1).vectors(); }
    void forward(const Vectors<T>& x, const Vectors<T>& y) final { apply(0, x, y); }
    void adjoint(const Vectors<T>& y, const Vectors<T>& x) final { apply(1, y, x); }

protected:
    /// 0 for the facets, and 1 for the receivers.
    virtual const End<T>& end(int index) const = 0;
    virtual void carry(int from) = 0;

private:
    void apply(int from, const Vectors<T>& input, const Vectors<T>& output) {
        end(from).drive(input, from == 1);
        carry(from);
        end(1 - from).read(output, from == 1);
    }
};

template <class T>
std::unique_ptr<Operator<T>> make_modal(Runtime& runtime, const Grain& grain, const Link& link,
                                        const Plan& plan);
template <class T>
std::unique_ptr<Operator<T>> make_multipole(Runtime& runtime, const Grain& grain, const Link& link,
                                            const Plan& plan);

} // namespace telar::antenna
