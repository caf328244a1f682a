#include "core/study/selector/specimens.h"

#include "core/base/error.h"
#include "core/study/selector/specimens/draft.h"

namespace understudy {
namespace {

using namespace specimens;

struct Family {
    std::string name;
    std::vector<Recipe> recipes;
    int pairsPerRecipe; ///< One of each pair is held out.

    int count() const { return 2 * pairsPerRecipe * static_cast<int>(recipes.size()); }
};

std::vector<Recipe> hydraulicRecipes()
{
    std::vector<Recipe> all = driveRecipes();
    for (const Recipe recipe : networkRecipes())
        all.push_back(recipe);
    return all;
}

const std::vector<Family>& families()
{
    static const std::vector<Family> all{{"hydraulic", hydraulicRecipes(), 10},
                                         {"mechanical", mechanicalRecipes(), 2},
                                         {"thermal", thermalRecipes(), 3},
                                         {"chemical", chemicalRecipes(), 3},
                                         {"control", controlRecipes(), 2}};
    return all;
}

Specimen memberOf(const Family& family, int member, Random random)
{
    const int pair = member / 2;
    const int recipes = static_cast<int>(family.recipes.size());
    const int round = pair / recipes;
    // Each half has a specimen of each recipe in each band of sizes. Steps of the golden ratio spread the tolerances.
    const double bigness = (round + random.uniform()) / family.pairsPerRecipe;
    const double tightness = std::fmod(0.618034 * (round + 3 * (pair % recipes)) + random.uniform(0, 0.3), 1.0);
    Draft draft(random, bigness, tightness);
    family.recipes[pair % recipes](draft);
    return {family.name + " " + std::to_string(member + 1), family.name, member % 2 == 1, draft.take()};
}

} // namespace

int specimenCount()
{
    int count = 0;
    for (const Family& family : families())
        count += family.count();
    return count;
}

Specimen makeSpecimen(int index, std::uint64_t seed)
{
    for (int member = index; const Family& family : families()) {
        if (member >= 0 && member < family.count())
            return memberOf(family, member, Random(seed * 1'000'003 + index).fork());
        member -= family.count();
    }
    throw Error("there is no specimen " + std::to_string(index));
}

} // namespace understudy
