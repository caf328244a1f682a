#pragma once

#include "core/diagram/block_type.h"

namespace understudy {

/// Every block that ships with the application.
const Registry& standardBlocks();

// The families, each defined in the file or folder of its name.
std::vector<BlockType> sourceBlocks();
std::vector<BlockType> mathBlocks();
std::vector<BlockType> nonlinearBlocks();
std::vector<BlockType> continuousBlocks();
BlockType equationsBlock();
std::vector<BlockType> discreteBlocks();
std::vector<BlockType> circuitBlocks();
std::vector<BlockType> surrogateBlocks();
std::vector<BlockType> structureBlocks();
std::vector<BlockType> sinkBlocks();

} // namespace understudy
