#pragma once

#include "ui/inspector/param_field.h"

namespace understudy {

class BlockForm;

/// A Spice block's file, subcircuit, pins and libraries. Choosing either of the first two fills in the pins.
void addSpiceFields(BlockForm& form, const BlockType& type);

/// A table for the entries of `params` that have no field, such as one that sets a `.param` inside.
void addUnlistedSpiceParams(BlockForm& form, const std::vector<ParamSpec>& listed);

/// For one of the subcircuit's parameters, which is a key of the block or an entry of its `params`.
Binding subcircuitBinding(BlockForm& form, const std::string& param);

} // namespace understudy
