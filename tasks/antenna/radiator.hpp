#pragma once

#include <telar/codelets/antenna/root.hpp>
#include <telar/tasks/antenna/end.hpp>
#include <telar/tasks/antenna/harmonics.hpp>

namespace telar::antenna {

/// Between the facets' dipoles and the spherical modes of their pattern, through a Gauss grid. The
/// pattern there is gathered up a tree, which may be one cell, or over the faces of a box.
template <class T>
class Radiator {
public:
    static std::unique_ptr<Radiator> make(Runtime& runtime, const Grain& grain, const Link& link,
                                          const Plan& plan);
    virtual ~Radiator() = default;
    Radiator(const Radiator&) = delete;
    Radiator& operator=(const Radiator&) = delete;

    /// The modes of the dipoles that the facets hold.
    Tile<T> emit() {
        gather();
        return grid_.analyse();
    }
    /// The transpose, which leaves the fields at the facets.
    void absorb(const Tile<T>& modes) {
        grid_.synthesise(modes);
        scatter();
    }

    End<T> facets;
    Degrees degrees;

protected:
    /// The facets' rows are in `order`, and `gather` refers its phase to `centre`.
    Radiator(Runtime& runtime, const Grain& grain, const Link& link, const Plan& plan,
             Buffer<std::uint32_t> order, const Vector3& centre);

    /// From the facets' sites to the grid's values, and back.
    virtual void gather() = 0;
    virtual void scatter() = 0;

    std::vector<waves::Basis::Wave> quadrant_;
    Replicated<Node<T>> nodes_;
    Harmonics<T> grid_;

private:
    Harmonics<T> make_grid(const waves::Basis& basis, const Vector3& shift);
};

template <class T>
std::unique_ptr<Radiator<T>> radiator_by_faces(Runtime& runtime, const Grain& grain,
                                               const Link& link, const Plan& plan);

} // namespace telar::antenna
