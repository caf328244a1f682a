#pragma once

#include "ui/common/action_bar.h"

#include <QMainWindow>

class QVBoxLayout;

namespace understudy {

class Opener;
class Registry;

/// What a window shows while it has no diagram: New, Open, the recent files and the examples.
class StartPage : public QMainWindow {
    Q_OBJECT

public:
    StartPage(const Registry& registry, Opener& opener);

    ActionBar& actionBar() { return m_actions; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QLayout* makeSide();

    ActionBar m_actions{this};
    Opener& m_opener;
    QVBoxLayout* m_recent;
};

} // namespace understudy
