#pragma once

#include "core/diagram/diagram.h"

#include <QObject>

class QAction;

namespace understudy {

class ActionBar;
class Canvas;
class Document;

/// The wires whose signals the window plots: those that are pinned, and the one last clicked. They are no part of the
/// document.
class Probes : public QObject {
    Q_OBJECT

public:
    struct Tap {
        PortName output; ///< By its block's path.
        int series = 0;
        bool isPinned = false;

        /// As a run's result calls it.
        std::string name() const { return output.block + "." + output.port; }
    };

    Probes(Document& document, Canvas& canvas);
    void addActions(ActionBar& actions);

    const std::vector<Tap>& taps() const { return m_taps; }
    /// Null if there is none.
    const Tap* find(const std::string& name) const;
    void setPinned(const std::string& name, bool isPinned);
    void remove(const std::string& name);
    /// Both are paths.
    void followRename(const std::string& from, const std::string& to);

Q_SIGNALS:
    void changed();
    /// Comes after changed(), if there was a change.
    void wanted(const std::string& name);

private:
    /// `wire` is one of the open level.
    void probe(const Wire& wire, bool togglesPin);
    void announce();
    void updateViews();

    Document& m_document;
    Canvas& m_canvas;
    std::vector<Tap> m_taps;
    QAction* m_pinAction = nullptr;
    QAction* m_clearAction = nullptr;
    QAction* m_onClickAction = nullptr;
};

} // namespace understudy
