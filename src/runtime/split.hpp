#pragma once

#include <telar/runtime/pieces.hpp>
#include <telar/runtime/tile.hpp>

namespace telar {
namespace detail {

/// A codelet with its arguments, ready to run on any piece.
struct PieceCall {
    virtual ~PieceCall() = default;
    /// `buffers[0]` is the result's row for the piece's first row.
    virtual void run(Gpu* gpu, Piece piece, void* const* buffers) const = 0;
    virtual double cost(Piece piece) const = 0;
};

template <class C>
struct TypedPieceCall final : PieceCall {
    explicit TypedPieceCall(const Parameters<C>& arguments) : arguments(arguments) {}

    Parameters<C> on(Piece piece) const {
        Parameters<C> narrowed = arguments;
        std::get<0>(narrowed) = piece;
        std::get<1>(narrowed).rows = piece.rows.size();
        return narrowed;
    }
    void run(Gpu* gpu, Piece piece, void* const* buffers) const override {
        Parameters<C> narrowed = on(piece);
        attach(narrowed, buffers);
        run_body<C>(gpu, narrowed);
    }
    double cost(Piece piece) const override { return detail::cost<C>(on(piece)); }

    Parameters<C> arguments;
};

void submit_split(Runtime& runtime, const Grid& grid, Profile& profile,
                  const std::shared_ptr<const PieceCall>& call, const Tile<double>& result,
                  Accesses accesses);

} // namespace detail

/// Adds the work of a whole grid to `result`, as tasks sized for each worker of the rank that owns
/// it: a few large ones for a GPU, many small ones for cores. When the GPU has done its share it
/// takes over whatever the cores have not reached, so cores never hold it up.
///
/// The body is `(Piece piece, Sum<double> rows, ...)`. It adds the piece's work to `rows`, whose
/// row 0 stands for the grid's row `piece.rows.begin`. Its other views only read, or are scratch.
template <class Codelet, class... Given>
void submit_split(Runtime& runtime, const Grid& grid, const Tile<double>& result,
                  const Given&... given) {
    using Parameters = detail::Parameters<Codelet>;
    static_assert(std::is_same_v<std::tuple_element_t<0, Parameters>, Piece> &&
                      std::is_same_v<std::tuple_element_t<1, Parameters>, Sum<double>>,
                  "a split codelet's body starts with (Piece, Sum<double>)");
    static_assert([]<class... P>(std::tuple<P...>*) { return (!detail::is_across<P> && ...); }(
                      static_cast<Parameters*>(nullptr)),
                  "a split codelet takes no Across");
    const detail::Arguments<Codelet> arguments(*runtime.engine(), Piece{}, result, given...);
    detail::submit_split(runtime, grid, detail::profile<Codelet>(),
                         std::make_shared<detail::TypedPieceCall<Codelet>>(arguments.values),
                         result, arguments.accesses());
}

} // namespace telar
