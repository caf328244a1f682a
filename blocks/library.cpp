#include "blocks/library.h"

namespace understudy {

const Registry& standardBlocks()
{
    static const Registry registry = [] {
        Registry all;
        all.add("Sources", sourceBlocks());
        all.add("Maths", mathBlocks());
        all.add("Nonlinear", nonlinearBlocks());
        all.add("Continuous", continuousBlocks());
        all.add("Discrete", discreteBlocks());
        all.add("Circuits", circuitBlocks());
        all.add("Surrogates", surrogateBlocks());

        all.add("Ports and subsystems", structureBlocks());
        all.add("Sinks", sinkBlocks());
        return all;
    }();
    return registry;
}

} // namespace understudy
