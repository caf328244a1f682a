#pragma once

#include "core/study/linearise.h"
#include "core/study/profile.h"

// What the verbs profile, steady and linearize print: JSON for scripts, and text for people.

namespace understudy {

Fields reportFields(const Profile& profile);
Fields reportFields(const SteadyState& steady);
Fields reportFields(const LinearModel& model);

std::string reportText(const Profile& profile);
std::string reportText(const SteadyState& steady);
std::string reportText(const LinearModel& model);

} // namespace understudy
