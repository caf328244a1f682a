#include "core/surrogate/fit/least_squares.h"

#include "core/surrogate/step/lanes.h"

#include <Eigen/Cholesky>

namespace understudy {
namespace {

constexpr int tileWidth = 2 * laneCount;
constexpr int tileHeight = 4;
/// Few enough to stay in the cache, and for sums in single precision to stay accurate.
constexpr std::size_t rowsInBlock = 96;

/// Adds rowsᵀ·rows to the lower triangle of `gram`, which is stored by columns.
UNDERSTUDY_VECTORISED void addGram(const float* rows, std::size_t count, int width, double* gram)
{
    for (int j = 0; j < width; j += tileWidth) {
        for (int i = 0; i < j + tileWidth; i += tileHeight) {
            Lanes sums[tileHeight][2] = {};
            for (const float* row = rows; row < rows + count * width; row += width) {
                const Lanes left = load(row + j);
                const Lanes right = load(row + j + laneCount);
#pragma GCC unroll 4
                for (int k = 0; k < tileHeight; ++k) {
                    sums[k][0] += row[i + k] * left;
                    sums[k][1] += row[i + k] * right;
                }
            }
#pragma GCC unroll 4
            for (int k = 0; k < tileHeight; ++k) {
                float tile[tileWidth];
                store(tile, sums[k][0]);
                store(tile + laneCount, sums[k][1]);
                for (int c = 0; c < tileWidth; ++c)
                    gram[static_cast<std::ptrdiff_t>(i + k) * width + j + c] += tile[c];
            }
        }
    }
}

UNDERSTUDY_VECTORISED void addTransposed(const float* row, float factor, int width, double* sums)
{
    for (int j = 0; j < width; j += laneCount) {
#pragma GCC ivdep
        for (int c = 0; c < laneCount; ++c)
            sums[j + c] += static_cast<double>(factor) * row[j + c];
    }
}

UNDERSTUDY_VECTORISED float product(const float* row, const float* w, int width)
{
    return dot(row, w, width);
}

} // namespace

struct LeastSquares::Data {
    int unknowns = 0;
    int width = 0;
    Precision precision = Precision::Double;
    std::vector<float> rows;
    Eigen::MatrixXd gram; ///< Empty until it is needed.
    Eigen::LLT<Eigen::MatrixXd> factors;
};

LeastSquares::LeastSquares(int unknowns, Precision precision) : m_data(std::make_unique<Data>())
{
    m_data->unknowns = unknowns;
    m_data->width = (unknowns + tileWidth - 1) / tileWidth * tileWidth;
    m_data->precision = precision;
}

LeastSquares::~LeastSquares() = default;

float* LeastSquares::addRow()
{
    m_data->rows.resize(m_data->rows.size() + m_data->width);
    return &m_data->rows[m_data->rows.size() - m_data->width];
}

void LeastSquares::clear()
{
    m_data->rows.clear();
    m_data->gram.resize(0, 0);
}

std::size_t LeastSquares::rows() const
{
    return m_data->rows.size() / m_data->width;
}

bool LeastSquares::factor(double ridge)
{
    Data& d = *m_data;
    if (d.gram.size() == 0) {
        d.gram.setZero(d.width, d.width);
        for (std::size_t first = 0; first < rows(); first += rowsInBlock) {
            const float* block = &d.rows[first * d.width];
            const std::size_t count = std::min(rowsInBlock, rows() - first);
            if (d.precision == Precision::Single) {
                addGram(block, count, d.width, d.gram.data());
            } else {
                const Eigen::MatrixXd exact =
                    Eigen::Map<const Eigen::MatrixXf>(block, d.width, static_cast<Eigen::Index>(count)).cast<double>();
                d.gram.selfadjointView<Eigen::Lower>().rankUpdate(exact);
            }
        }
        d.gram /= static_cast<double>(rows());
    }
    Eigen::MatrixXd damped = d.gram.topLeftCorner(d.unknowns, d.unknowns);
    damped.diagonal().array() = damped.diagonal().array() * (d.precision == Precision::Single ? 1 + 2e-7 : 1) + ridge;
    d.factors.compute(damped);
    return d.factors.info() == Eigen::Success && damped.diagonal().allFinite();
}

std::vector<double> LeastSquares::solve(std::span<const float> b, std::span<const double> bias) const
{
    const Data& d = *m_data;
    std::vector<double> w(d.width);
    for (std::size_t r = 0; r < b.size(); ++r)
        addTransposed(&d.rows[r * d.width], b[r], d.width, w.data());
    w.resize(d.unknowns);
    for (std::size_t j = 0; j < w.size(); ++j)
        w[j] = w[j] / static_cast<double>(rows()) + (bias.empty() ? 0 : bias[j]);
    Eigen::Map<Eigen::VectorXd> solution(w.data(), d.unknowns);
    d.factors.solveInPlace(solution);
    return w;
}

std::vector<float> LeastSquares::times(std::span<const double> w) const
{
    std::vector<float> padded(m_data->width);
    std::ranges::transform(w, padded.begin(), [](double value) { return static_cast<float>(value); });
    std::vector<float> products(rows());
    for (std::size_t r = 0; r < products.size(); ++r)
        products[r] = product(&m_data->rows[r * m_data->width], padded.data(), m_data->width);
    return products;
}

} // namespace understudy
