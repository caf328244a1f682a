#pragma once

#include "core/study/profile.h"
#include "ui/analysis/result_list.h"

namespace understudy {

class DiagramScene;

/// Each block's share of the time as a bar, the largest first. Subsystems unfold.
class ShareList : public ResultList {
    Q_OBJECT

public:
    ShareList();

    /// The blocks for which `canTrain` holds get a button, if they are worth it.
    void setProfile(const Profile& profile, const std::function<bool(const std::string&)>& canTrain);

Q_SIGNALS:
    void trainWanted(const std::string& block);

private:
    void addShares(const std::vector<TimeShare>& shares, QTreeWidgetItem* parent);
};

/// Pins their shares to the blocks that take the most, in place of any from before.
void showShareBadges(DiagramScene& scene, const std::vector<TimeShare>& shares);

} // namespace understudy
