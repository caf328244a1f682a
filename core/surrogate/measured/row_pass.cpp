#include "core/surrogate/measured/row_pass.h"

#include "core/surrogate/fit/least_squares.h"
#include "core/surrogate/fit/slope_rows.h"
#include "core/surrogate/step/dense_network.h"

namespace understudy {
namespace {

constexpr int most = Network::mostImplicitStates;

/// Steps from row to row by Runge–Kutta under error control, so that what is fitted is the differential equation and
/// not one way of stepping it. It carries the state's slopes by all weights along.
class Passage {
public:
    Passage(const RowPass& pass, const RowModel& model)
        : m_pass(pass), m_model(model), m_network(model.network), m_dense(m_network), m_width(m_dense.width()),
          m_rateAt(m_network.arguments() * m_width), m_rateWidth(m_width + wholeLanes(m_network.arguments())),
          m_startAt(m_rateAt + m_network.states() * m_rateWidth), m_carried(m_startAt + wholeLanes(m_network.states())),
          m_outer(paddedColumns(m_network.rate, 0, m_network.units())),
          m_readout(paddedColumns(m_network.readout, 0, m_network.units())), m_features(m_rateWidth),
          m_middle(m_rateWidth), m_slopes(m_network.states(), m_carried), m_next(m_slopes),
          m_row(m_carried + m_network.outputs() * m_rateWidth + 1)
    {
    }

    UNDERSTUDY_VECTORISED bool run(const Stretch& stretch, int index, std::vector<float>& errors)
    {
        return withSize(m_network.states(), [&](auto n) { return runSized(n, stretch, index, errors); });
    }

private:
    /// Where an unknown's slope is in m_row, whose last entry stays 0.
    int placeOf(const Unknown& unknown, int stretch) const
    {
        const int feature = unknown.column + (unknown.column < m_network.units() ? 0 : m_width - m_network.units());
        switch (unknown.in) {
        case Unknown::In::Inner:
            return unknown.row * m_width + unknown.column;
        case Unknown::In::Rate:
            return m_rateAt + unknown.row * m_rateWidth + feature;
        case Unknown::In::Readout:
            return m_carried + unknown.row * m_rateWidth + feature;
        default:
            return unknown.row == stretch ? m_startAt + unknown.column : static_cast<int>(m_row.size()) - 1;
        }
    }

    template <typename Size>
    bool runSized(Size n, const Stretch& stretch, int index, std::vector<float>& errors)
    {
        constexpr int stepsPerRow = 10;
        m_places.clear();
        for (const Unknown& unknown : m_pass.unknowns)
            m_places.push_back(placeOf(unknown, index));
        std::ranges::fill(m_slopes.values, 0.F);
        for (int i = 0; i < n; ++i) {
            m_x[i] = m_model.starts[index][i];
            m_slopes[i][m_startAt + i] = 1;
        }
        m_stepsLeft = stepsPerRow * 100;
        m_length = INFINITY;
        for (int k = 0; k < stretch.rows(); ++k) {
            const float gap = stretch.gaps[k];
            m_stepsLeft += stepsPerRow * (1 + std::min(gap, 1e3F));
            if (gap == 0)
                evaluate(n, m_x, stretch.inputs[k], m_features.data(), m_rate);
            else if (!cross(n, stretch.inputs[k - 1], stretch.inputs[k], gap))
                return false;
            if (m_pass.states)
                m_pass.states->insert(m_pass.states->end(), m_x, m_x + n);
            observe(n, stretch, k, errors);
        }
        return true;
    }

    template <typename Size>
    void evaluate(Size n, const float* x, const float* u, float* features, float* rate) const
    {
        m_dense.activate(n, x, u, features);
        m_dense.rates(n, x, u, features, rate);
    }

    /// Before and after it, m_features and m_rate are those of m_x.
    template <typename Size>
    bool cross(Size n, const float* from, const float* to, float gap)
    {
        constexpr float tolerance = 3e-4F;
        constexpr float runaway = 100;
        for (float done = 0; done < 1;) {
            if (--m_stepsLeft < 0)
                return false;
            const float steps = std::max(1.F, std::ceil((1 - done) * gap / m_length));
            const float end = steps == 1 ? 1 : done + (1 - done) / steps;
            const float h = (end - done) * gap;
            float halfway[Network::mostInputs];
            float last[Network::mostInputs];
            for (int j = 0; j < m_network.inputs(); ++j) {
                halfway[j] = from[j] + (to[j] - from[j]) * (done + end) / 2;
                last[j] = from[j] + (to[j] - from[j]) * end;
            }
            float k[4][most];
            float x[most];
            const auto stage = [&](const float* rate, float length, const float* u, float* result) {
                for (int i = 0; i < n; ++i)
                    x[i] = m_x[i] + length * rate[i];
                evaluate(n, x, u, m_features.data(), result);
            };
            stage(m_rate, h / 2, halfway, k[0]);
            stage(k[0], h / 2, halfway, k[1]);
            stage(k[1], h, last, k[2]);
            for (int i = 0; i < n; ++i)
                k[0][i] = (m_rate[i] + 2 * (k[0][i] + k[1][i]) + k[2][i]) / 6;
            stage(k[0], h, last, k[3]);
            float error = 0;
            float size = 0;
            for (int i = 0; i < n; ++i) {
                error += std::abs(k[3][i] - k[2][i]) * h / (6 * tolerance);
                size += std::abs(x[i]);
            }
            if (!(error <= 1)) {
                m_length = h / 2;
                continue;
            }
            if (!(size < runaway))
                return false;
            if (error < 0.2F)
                m_length = std::max(m_length, 1.3F * h);
            for (int i = 0; i < n; ++i) {
                k[0][i] = (m_x[i] + x[i]) / 2 + h / 8 * (m_rate[i] - k[3][i]);
                m_x[i] = x[i];
                m_rate[i] = k[3][i];
            }
            if (m_pass.slopes)
                carrySlopes(n, k[0], halfway, h);
            done = end;
        }
        return true;
    }

    /// S′ = J·S + ∂f/∂w over one step, with both taken at its middle, and e^(hJ) as its [2/2] Padé approximant.
    template <typename Size>
    void carrySlopes(Size n, const float* x, const float* u, float h)
    {
        // Keeps slopes that fade from becoming subnormal numbers, which are slow.
        constexpr float floor = 1e-12F;
        m_dense.activate(n, x, u, m_middle.data());
        putArguments(n, x, m_network.inputs(), u, &m_middle[m_width]);
        float jacobian[most * most];
        float gain[most * most];
        for (int i = 0; i < n; ++i) {
            for (int j = 0; j < n; ++j)
                jacobian[i * n + j] = m_dense.rateSlope(i, j, m_middle.data());
        }
        const auto product = [n](const float* a, const float* b, int i, int j) {
            float sum = 0;
            for (int k = 0; k < n; ++k)
                sum += a[i * n + k] * b[k * n + j];
            return sum;
        };
        for (int i = 0; i < n; ++i) {
            for (int j = 0; j < n; ++j)
                gain[i * n + j] =
                    (i == j ? 1 / h : 0) - jacobian[i * n + j] / 2 + h / 12 * product(jacobian, jacobian, i, j);
        }
        invert(gain, n, n);
        for (int i = 0; i < n; ++i) {
            float kept[most];
            for (int j = 0; j < n; ++j)
                kept[j] = (i == j ? 1.F : 0.F) + product(gain, jacobian, i, j);
            float* next = m_next[i];
            combineRows(n, kept, m_slopes, floor, next);
            for (int j = 0; j < n; ++j)
                addScaled(next + m_rateAt + j * m_rateWidth, gain[i * n + j], m_middle.data(), m_rateWidth);
            for (int unit = 0; unit < m_width; unit += laneCount) {
                Lanes outer{};
                for (int j = 0; j < n; ++j)
                    outer += gain[i * n + j] * load(m_outer[j] + unit);
                addInnerSlopes(next, unit, outer, m_middle.data(), m_width, m_network.arguments());
            }
        }
        std::swap(m_slopes.values, m_next.values);
    }

    template <typename Size>
    void observe(Size n, const Stretch& stretch, int k, std::vector<float>& errors)
    {
        const Part part = stretch.parts[k];
        if ((part == testPart && m_pass.testIsHidden) || (part == m_pass.hiddenFold && !m_pass.hiddenErrors))
            return;
        const float* u = stretch.inputs[k];
        float y[most];
        m_dense.outputs(n, m_x, u, m_features.data(), y);
        putArguments(n, m_x, m_network.inputs(), u, &m_features[m_width]);
        const float drawn = m_pass.pull * stretch.gaps[k] / (1 + m_pass.pull * stretch.gaps[k]);
        for (int o = 0; o < m_network.outputs(); ++o) {
            const float error = stretch.outputs[k][o] - y[o];
            if (part == m_pass.hiddenFold) {
                m_pass.hiddenErrors->push_back(error);
                continue;
            }
            errors.push_back(error);
            m_x[o] += drawn * error;
            if (m_pass.slopes) {
                noteSlopes(n, o);
                if (drawn > 0)
                    addScaled(m_slopes[o], -drawn, m_row.data(), m_carried);
            }
        }
        if (drawn > 0)
            evaluate(n, m_x, u, m_features.data(), m_rate);
    }

    template <typename Size>
    void noteSlopes(Size n, int output)
    {
        float byState[most];
        for (int j = 0; j < n; ++j)
            byState[j] = m_dense.outputSlope(output, j, m_features.data());
        combineRows(n, byState, m_slopes, 0, m_row.data());
        for (int unit = 0; unit < m_width; unit += laneCount)
            addInnerSlopes(m_row.data(), unit, load(m_readout[output] + unit), m_features.data(), m_width,
                           m_network.arguments());
        std::fill(m_row.begin() + m_carried, m_row.end(), 0.F);
        std::ranges::copy(m_features, &m_row[m_carried + output * m_rateWidth]);
        float* row = m_pass.slopes->addRow();
        for (std::size_t p = 0; p < m_places.size(); ++p)
            row[p] = m_row[m_places[p]] * m_pass.unknowns[p].spread;
    }

    const RowPass& m_pass;
    const RowModel& m_model;
    const Network& m_network;
    DenseNetwork m_dense;
    // A row of slopes holds those by the inner weights, the rates and the start, each padded to whole lanes.
    int m_width;
    int m_rateAt;
    int m_rateWidth;
    int m_startAt;
    int m_carried;
    Weights m_outer;
    Weights m_readout;
    std::vector<float> m_features;
    std::vector<float> m_middle;
    Weights m_slopes;
    Weights m_next;
    std::vector<float> m_row; ///< An output's slopes, with those by the read-out at the end.
    std::vector<int> m_places;
    float m_x[most] = {};
    float m_rate[most] = {};
    float m_length = 0;
    double m_stepsLeft = 0;
};

} // namespace

float& Unknown::of(RowModel& model) const
{
    Weights* const all[] = {&model.network.inner, &model.network.rate, &model.network.readout, &model.starts};
    return (*all[static_cast<int>(in)])[row][column];
}

std::vector<float> RowPass::errors(const RowModel& model, const FitData& data) const
{
    Passage passage(*this, model);
    std::vector<float> found;
    for (int s = 0; s < std::ssize(data.stretches); ++s) {
        if (!passage.run(data.stretches[s], s, found))
            return {};
    }
    return found;
}

} // namespace understudy
