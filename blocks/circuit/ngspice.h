#pragma once

#include <deque>
#include <exception>
#include <span>
#include <string>
#include <vector>

namespace understudy {

/// libngspice, whose state is global and does not survive all errors: one object and one circuit to a worker process.
class Ngspice {
public:
    /// Steers a transient from inside. What it throws ends the transient, and comes out of runTransient().
    class Pilot {
    public:
        virtual ~Pilot() = default;
        /// Also asked for steps that are then rejected.
        virtual double input(std::size_t index, double time) const = 0;
        /// The step to try from the last accepted point, no longer than ngspice's own choice.
        virtual double limitStep(double time, double proposed) = 0;
        /// Takes an accepted point, the first being the operating point. False ends the transient.
        virtual bool accept(double time, std::span<const double> outputs) = 0;
    };

    /// Loads the library and the circuit; see Circuit. Changes the working folder. Throws Error.
    Ngspice(const std::string& cards, const std::vector<std::string>& inputs, std::vector<std::string> outputs);
    Ngspice(const Ngspice&) = delete;
    Ngspice& operator=(const Ngspice&) = delete;

    /// Runs from the operating point until the pilot ends it. Throws Error with ngspice's reason if it ends sooner.
    void runTransient(Pilot& pilot, double firstStep, double longestStep, double limit);

    /// From Pilot::accept(): the next step does not build on those before it.
    void markCorner(double time) const { m_setBreakpoint(time); }

    /// The circuit's voltages and currents, once a transient has begun.
    int unknowns() const { return m_unknowns; }

private:
    struct Callbacks;

    void initialise();
    void command(std::string text) const { m_command(text.data()); }
    void note(std::string_view line);
    std::string reason() const;

    int (*m_command)(char*) = nullptr;
    int (*m_loadCircuit)(char**) = nullptr;
    bool (*m_setBreakpoint)(double) = nullptr;

    std::vector<std::string> m_outputNames;
    std::vector<int> m_vectors; ///< Where the outputs and then the time are among ngspice's vectors.
    std::vector<double> m_outputs;
    std::deque<std::string> m_complaints;
    int m_unknowns = 0;
    bool m_fatal = false;

    Pilot* m_pilot = nullptr;
    bool m_stepping = false;
    bool m_endedByPilot = false;
    std::exception_ptr m_thrown;
};

} // namespace understudy
