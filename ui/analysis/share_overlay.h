#pragma once

#include "core/study/profile.h"

#include <QObject>
#include <QPointer>

class QGraphicsObject;

namespace understudy {

class Canvas;
class Document;
class Trainer;

/// Pins their shares of the time to the open level's blocks, and offers Train on the slowest that can be trained.
class ShareOverlay : public QObject {
    Q_OBJECT

public:
    /// The canvas owns it.
    ShareOverlay(Document& document, Canvas& canvas, const Trainer& trainer);

    /// They show whenever the document runs as `profiled` does.
    void setShares(std::vector<TimeShare> shares, const std::optional<Diagram>& profiled);

Q_SIGNALS:
    void trainWanted(const std::string& block);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void refresh();

    Document& m_document;
    Canvas& m_canvas;
    const Trainer& m_trainer;
    std::vector<TimeShare> m_shares;
    std::optional<Diagram> m_profiled;
    std::vector<QPointer<QGraphicsObject>> m_badges; ///< Their blocks own them.
    QPointer<QGraphicsObject> m_offer;
    std::string m_offered;
};

} // namespace understudy
