#include "core/study/selector/specimens/circuit.h"

namespace understudy::specimens {

Circuit::Circuit(Draft& draft) : m_draft(draft), m_tank{draft.add("Tank").block, "p"} {}

Signal Circuit::node(const std::string& type, Fields params)
{
    Signal pressure{m_draft.add(type, std::move(params)).block, "p"};
    m_signs[pressure.block] = "";
    return pressure;
}

void Circuit::carry(const Signal& flow, const Signal& from, const Signal& to)
{
    for (const auto& [end, sign] : {std::pair{from, '-'}, std::pair{to, '+'}}) {
        if (const auto found = m_signs.find(end.block); found != m_signs.end()) {
            const std::string& signs = found->second += sign;
            m_draft.set(end, "signs", signs);
            m_draft.feed(end, numbered("q", static_cast<int>(signs.size())), flow);
        }
    }
}

Signal Circuit::join(const Signal& from, const Signal& to, const std::string& type, Fields params)
{
    Signal flow{m_draft.add(type, std::move(params)).block, "q"};
    m_draft.feed(flow, "pa", from);
    m_draft.feed(flow, "pb", to);
    carry(flow, from, to);
    return flow;
}

Signal Circuit::throttle(const Signal& from, const Signal& to, double flow, double drop)
{
    constexpr double flowPerSquareDiameter = 0.02636; // At 1 Pa, with the block's defaults.
    return join(from, to, "Orifice",
                {{"diameter", std::sqrt(flow / (flowPerSquareDiameter * std::sqrt(drop)))},
                 {"laminar", drop * m_draft.logUniform(0.01, 0.2)}});
}

void Circuit::tap(const Signal& from, const Signal& to, double flow, double drop, const Signal& opening)
{
    const Signal orifice = throttle(from, to, flow, drop);
    m_draft.set(orifice, "variable", true);
    m_draft.feed(orifice, "opening", opening);
}

void Circuit::supply(const Signal& to, double flow, double setting, const Signal& speed)
{
    const Fields pump{{"displacement", 2 * std::numbers::pi * flow / 150}, {"leakage", 0.05 * flow / setting}};
    const Signal delivery = join(m_tank, to, "Pump", pump);
    m_draft.feed(delivery, "w", m_draft.gain(150, speed));
    join(to, m_tank, "ReliefValve",
         {{"setting", setting}, {"flow", flow}, {"rise", setting * m_draft.uniform(0.03, 0.2)}});
}

Signal Circuit::valve(const Signal& line, const Signal& a, const Signal& b, double flow, double overlap)
{
    Signal spool =
        m_draft.add("DirectionalValve",
                    {{"flow", flow}, {"drop", 4e6}, {"overlap", overlap}, {"laminar", 1e5}, {"leakage", 1e-13}});
    m_draft.feed(spool, "ps", line);
    m_draft.feed(spool, "pa", a);
    m_draft.feed(spool, "pb", b);
    m_draft.feed(spool, "pt", m_tank);
    carry({spool.block, "qs"}, line, m_tank);
    return spool;
}

std::pair<Signal, Signal> Circuit::cylinderAxis(const Signal& line, double flow, double overlap)
{
    const double bore = m_draft.uniform(0.04, 0.08);
    const double mass = m_draft.logUniform(20, 2000);
    const std::string name = m_draft
                                 .add("Cylinder", {{"bore", bore},
                                                   {"rod", 0.55 * bore},
                                                   {"stroke", 0.4},
                                                   {"x0", 0.2},
                                                   {"mass", mass},
                                                   {"coulomb", m_draft.uniform(50, 400)},
                                                   {"viscous", 3e4 * bore * std::sqrt(mass) * m_draft.uniform(0.3, 2)},
                                                   {"dead_volume", m_draft.logUniform(5e-5, 1e-3)},
                                                   {"pa0", 3e6},
                                                   {"pb0", 4e6}})
                                 .block;
    const Signal x{name, "x"};
    const Signal spool = valve(line, {name, "pa"}, {name, "pb"}, flow, overlap);
    m_draft.feed(x, "qa", {spool.block, "qa"});
    m_draft.feed(x, "qb", {spool.block, "qb"});
    m_draft.feed(x, "load", m_draft.gain(m_draft.uniform(0, 1e4), x));
    return {spool, x};
}

std::pair<Signal, Signal> Circuit::motorAxis(const Signal& line, double flow, double overlap)
{
    const double hose = m_draft.logUniform(1e-4, 2e-3);
    const Signal a = volume(hose, 4e6);
    const Signal b = volume(hose, 4e6);
    const Signal spool = valve(line, a, b, flow, overlap);
    carry({spool.block, "qa"}, m_tank, a);
    carry({spool.block, "qb"}, m_tank, b);
    const Signal motor = join(a, b, "Motor",
                              {{"inertia", m_draft.logUniform(0.002, 0.05)},
                               {"coulomb", m_draft.uniform(0, 2)},
                               {"viscous", m_draft.uniform(0.05, 0.3)},
                               {"leakage", 3e-12}});
    m_draft.feed(motor, "load", m_draft.constant(m_draft.uniform(0, 3)));
    return {spool, {motor.block, "w"}};
}

} // namespace understudy::specimens
