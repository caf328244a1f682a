#pragma once

#include "core/store/bytes.h"
#include "core/surrogate/vary/replay.h"

namespace understudy {

// Parts of a surrogate's file. Reading throws Error for one that is damaged.

void require(bool sound);

void putPolynomial(ByteWriter& writer, const Polynomial& polynomial);
Polynomial getPolynomial(ByteReader& reader);

std::string packedVariation(const Variation& variation);
Variation unpackedVariation(std::string_view bytes);

std::string packedReplay(const Replay& replay);
Replay unpackedReplay(std::string_view bytes, std::size_t parameters);

} // namespace understudy
