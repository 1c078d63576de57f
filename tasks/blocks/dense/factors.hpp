#pragma once

#include <telar/tasks/blocks/dense/matrix.hpp>

namespace telar::dense {

/// For a matrix that `cholesky` is to factor.
Layout layout_to_factor(const Grain& grain, std::size_t size);

/// Overwrites the lower triangle of a symmetric G with L, where L·Lᵀ = G. If G is not positive
/// definite, the diagonal is NaN from the first pivot that fails.
void cholesky(Runtime& runtime, const Matrix<double>& matrix);

/// A lower triangle L on the host, or its leading part.
class Triangle {
public:
    Triangle() = default;
    /// `entries` are the rows of a square. What lies above its diagonal is not read.
    Triangle(Buffer<double> entries, std::size_t size)
        : entries_(std::move(entries)), size_(size) {}
    /// On every rank.
    Triangle(Runtime& runtime, const Matrix<double>& matrix);

    std::size_t size() const { return size_; }
    double operator()(std::size_t row, std::size_t column) const {
        return entries_[row * size_ + column];
    }

    /// x ← L⁻¹x, and x ← L⁻ᵀx.
    void solve(std::span<double> x) const;
    void solve_transposed(std::span<double> x) const;

    /// The condition of L·Lᵀ in the 2-norm, from below and usually within a factor of 2. It is
    /// infinite for a singular triangle, or one that holds NaN.
    double condition(std::size_t leading) const;

private:
    Buffer<double> entries_;
    std::size_t size_ = 0;
};

/// Householder's QR of a matrix A with many rows and few columns, which is never held whole. Each
/// worker folds blocks of rows into a triangle of its own, and these merge in a fixed tree.
class TallQr {
public:
    TallQr(Runtime& runtime, const Grain& grain, std::size_t columns);

    /// The rows that a block should have.
    std::size_t block_rows() const;

    /// Adds a block of A's rows on a rank. `fill(tile)` writes its transpose, or submits tasks that
    /// do.
    void add(std::size_t rows, int rank, const std::function<void(const Tile<double>&)>& fill);

    /// L = Rᵀ, so that L·Lᵀ = Aᵀ·A. Its diagonal may have either sign.
    Triangle finish();

private:
    struct Stream {
        Tile<double> triangle;
        std::optional<Tile<double>> block{}; ///< Used again, which bounds the memory.
    };

    Runtime& runtime_;
    Grain grain_;
    std::size_t columns_;
    std::vector<std::vector<Stream>> streams_; ///< Of each rank.
    std::vector<std::size_t> added_;
};

} // namespace telar::dense
