#include "core/surrogate/step/dense_network.h"
#include "core/surrogate/step/integrator.h"

namespace understudy {
namespace {

// RODAS, a stiffly accurate Rosenbrock method of order 4(3): Hairer and Wanner, Solving ODEs II, section VI.4.
constexpr int stageCount = 6;
constexpr float diagonal = 0.25F;
constexpr double stageTime[stageCount] = {0, 0.386, 0.21, 0.63, 1, 1};
constexpr float driftWeight[stageCount] = {0.25F, -0.1043F, 0.1035F, -0.0362F, 0, 0};
constexpr float stateWeight[stageCount][stageCount - 1] = {
    {},
    {1.544F},
    {0.94667853F, 0.25570117F},
    {3.3148252F, 2.8961240F, 0.99864191F},
    {1.2212245F, 6.0191345F, 12.537083F, -0.68788604F},
    {1.2212245F, 6.0191345F, 12.537083F, -0.68788604F, 1},
};
constexpr float rateWeight[stageCount][stageCount - 1] = {
    {},
    {-5.6688F},
    {-2.4300934F, -0.20635992F},
    {-0.10735291F, -9.5945623F, -20.470286F},
    {7.4964433F, -10.246804F, -33.999904F, 11.708909F},
    {8.0832468F, -7.9811330F, -31.521594F, 16.319305F, -6.0588182F},
};
constexpr float bowWeight[2][stageCount - 1] = {
    {10.126235F, -7.4879959F, -34.800919F, -7.9927717F, 1.0251377F},
    {-0.67628034F, 6.0877147F, 16.430843F, 24.767225F, -6.5943891F},
};

constexpr int most = Network::mostImplicitStates;

float valueOf(const std::array<float, 4>& c, float s)
{
    return c[0] + s * (c[1] + s * (c[2] + s * c[3]));
}

class ImplicitIntegrator final : public Integrator {
public:
    ImplicitIntegrator(const Network& network, float tolerance)
        : Integrator(network, tolerance), m_dense(network), m_units(m_dense.width()), m_cubics(network.states())
    {
    }

    void stateAt(float s, float* x) const override
    {
        for (const auto& c : m_cubics)
            *x++ = valueOf(c, s);
    }
    const float* units(const float* x, const float* u) override
    {
        m_dense.activate(m_network.states(), x, u, m_units.data());
        return m_units.data();
    }
    void readOut(const float* x, const float* u, float* y) override { evaluateReadout(x, u, y); }
    std::array<float, 4> outputCubic(int output) const override { return m_cubics[output]; }

    double operationsPerTrial() const override
    {
        const double n = m_network.states();
        const double evaluation = m_dense.width() * (m_network.arguments() + n + 10) + n * m_network.arguments();
        return (stageCount + 2) * (evaluation + n * n) + n * n * (m_dense.width() + n);
    }

private:
    float attempt(const InputCursor& inputs, double end, float h) override { return attemptAnySize(inputs, end, h); }
    float lengthFactor(float error) const override { return 1 / std::sqrt(std::sqrt(error)); }

    UNDERSTUDY_VECTORISED void evaluateReadout(const float* x, const float* u, float* y)
    {
        m_dense.activate(m_network.states(), x, u, m_units.data());
        m_dense.outputs(m_network.states(), x, u, m_units.data(), y);
    }

    UNDERSTUDY_VECTORISED float attemptAnySize(const InputCursor& inputs, double end, float h)
    {
        return withSize(m_network.states(), [&](auto n) { return attemptSized(n, inputs, end, h); });
    }

    template <typename Size>
    void evaluate(Size n, const InputCursor& inputs, double t, const float* x, float* f)
    {
        float u[2 * Network::mostInputs];
        inputs.values(t, u);
        m_dense.activate(n, x, u, m_units.data());
        m_dense.rates(n, x, u, m_units.data(), f);
    }

    /// At the point of the last evaluate(): (1/γh − J)⁻¹, and h·∂f/∂t.
    template <typename Size>
    void linearise(Size n, const InputCursor& inputs, float h, float* inverse, float* drift) const
    {
        for (int i = 0; i < n; ++i) {
            float* row = inverse + i * rowStride(n);
            if (rowStride(n) > n)
                store(row + rowStride(n) - laneCount, Lanes{});
            for (int j = 0; j < n; ++j)
                row[j] = (i == j ? 1 / (diagonal * h) : 0) - m_dense.rateSlope(i, j, m_units.data());
            drift[i] = 0;
        }
        invert(inverse, n, rowStride(n));
        for (int j = 0; j < m_network.inputs(); ++j) {
            const auto change = static_cast<float>(inputs.slope(j, time()) * m_network.frame.timeScale * h);
            for (int i = 0; i < n && change != 0; ++i)
                drift[i] += change * m_dense.rateSlope(i, n + j, m_units.data());
        }
    }

    template <typename Size>
    static void multiply(Size n, const float* matrix, const float* vector, float* product)
    {
        for (int i = 0; i < n; ++i) {
            float sum = matrix[i * rowStride(n)] * vector[0];

            for (int j = 1; j < n; ++j)
                sum += matrix[i * rowStride(n) + j] * vector[j];
            product[i] = sum;
        }
    }

    template <typename Size>
    float sizeOf(Size n, const float* error) const
    {
        float sum = 0;
        for (int i = 0; i < n; ++i)
            sum += error[i] * error[i] / std::max(1.F, m_state[i] * m_state[i]);
        return std::sqrt(sum) / m_tolerance;
    }

    template <typename Size>
    float attemptSized(Size n, const InputCursor& inputs, double end, float h)
    {
        float inverse[most * most];
        float k[stageCount][most];
        float drift[most];
        float x[most];
        float f[most];
        const double length = end - time();
        const float perH = 1 / h;
#pragma GCC unroll 6
        for (int s = 0; s < stageCount; ++s) {
            for (int i = 0; i < n; ++i) {
                x[i] = m_state[i];
#pragma GCC unroll 5
                for (int r = 0; r < s; ++r)
                    x[i] += stateWeight[s][r] * k[r][i];
            }
            evaluate(n, inputs, stageTime[s] == 1 ? end : time() + stageTime[s] * length, x, f);
            if (s == 0)
                linearise(n, inputs, h, inverse, drift);
            for (int i = 0; i < n; ++i) {
                float carried = driftWeight[s] * drift[i];
#pragma GCC unroll 5
                for (int r = 0; r < s; ++r)
                    carried += rateWeight[s][r] * perH * k[r][i];
                f[i] += carried;
            }
            multiply(n, inverse, f, k[s]);
        }
        const float endError = sizeOf(n, k[stageCount - 1]);
        if (!(endError <= 1))
            return endError;

        float next[most];
        for (int i = 0; i < n; ++i) {
            float bow[2] = {};
#pragma GCC unroll 5
            for (int r = 0; r + 1 < stageCount; ++r) {
                bow[0] += bowWeight[0][r] * k[r][i];
                bow[1] += bowWeight[1][r] * k[r][i];
            }
            next[i] = x[i] + k[stageCount - 1][i];
            m_cubics[i] = {m_state[i], next[i] - m_state[i] + bow[0], bow[1] - bow[0], -bow[1]};
        }
        // A stiff state can be right at both ends of a stride and wrong between them, which its defect shows.
        float error = endError;
        for (const float s : {0.3F, 0.8F}) {
            for (int i = 0; i < n; ++i)
                x[i] = valueOf(m_cubics[i], s);
            evaluate(n, inputs, time() + s * length, x, f);
            for (int i = 0; i < n; ++i)
                f[i] -= (m_cubics[i][1] + s * (2 * m_cubics[i][2] + 3 * s * m_cubics[i][3])) * perH;
            multiply(n, inverse, f, x);
            error = std::max(sizeOf(n, x), error);
        }
        for (int i = 0; i < n && error <= 1; ++i)
            m_state[i] = next[i];
        return error;
    }

    DenseNetwork m_dense;
    std::vector<float> m_units;
    std::vector<std::array<float, 4>> m_cubics;
};

} // namespace

std::unique_ptr<Integrator> makeImplicitIntegrator(const Network& network, float tolerance)
{
    return std::make_unique<ImplicitIntegrator>(network, tolerance);
}

} // namespace understudy
