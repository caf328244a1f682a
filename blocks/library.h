#pragma once

#include "core/diagram/block_type.h"

namespace understudy {

/// Every block that ships with the application.
const Registry& standardBlocks();

// The families, each defined in the file or folder of its name.
std::vector<BlockType> sourceBlocks();
std::vector<BlockType> waveBlocks();
std::vector<BlockType> mathBlocks();
std::vector<BlockType> logicBlocks();
std::vector<BlockType> nonlinearBlocks();
std::vector<BlockType> mechanicalBlocks();
std::vector<BlockType> continuousBlocks();
std::vector<BlockType> filterBlocks();
std::vector<BlockType> discreteBlocks();
std::vector<BlockType> routingBlocks();
std::vector<BlockType> circuitBlocks();
std::vector<BlockType> surrogateBlocks();
std::vector<BlockType> structureBlocks();
std::vector<BlockType> sinkBlocks();

// Members of those that share a file with others, or have one to themselves.
BlockType equationsBlock();
BlockType pidBlock();
BlockType discretePidBlock();
BlockType lookupBlock();
BlockType lookup2DBlock();
BlockType fromFileBlock();

} // namespace understudy
