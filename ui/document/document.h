#pragma once

#include "ui/document/block_info.h"

#include <QObject>
#include <QUndoStack>

namespace understudy {

/// The diagram being edited. It changes only through undoable commands, and views follow changed().
class Document : public QObject {
    Q_OBJECT

public:
    explicit Document(const Registry& registry, QObject* parent = nullptr);

    const Diagram& diagram() const { return m_diagram; }
    const Registry& registry() const { return m_registry; }
    /// `block` names one of the diagram's blocks.
    const BlockInfo& info(const std::string& block) const { return m_infos.at(block); }
    QUndoStack& undoStack() { return m_undoStack; }
    bool isModified() const { return !m_undoStack.isClean(); }

    /// Starts again with another diagram, and no history.
    void reset(Diagram diagram);

    /// Makes whatever `change` does one undo step; see edits.h. If it throws or changes nothing, there is no step.
    void edit(const QString& label, const std::function<void(Diagram&)>& change);

    /// Saves under `file`, with every reference still leading where it did, in the history too. Surrogates that
    /// were trained since are copied beside it. After an Error the document and the old file are as they were.
    void save(const std::filesystem::path& file);

Q_SIGNALS:
    void changed();
    /// Comes in place of changed() when the diagram is another one.
    void replaced();

private:
    class Command;
    void announce();

    const Registry& m_registry;
    Diagram m_diagram;
    BlockDescriber m_describer;
    BlockInfos m_infos;
    QUndoStack m_undoStack;
};

QString displayName(const Diagram& diagram);

} // namespace understudy
