#pragma once

#include "blocks/circuit/cards.h"

namespace understudy {

/// The transistors that the built-in circuits are made of.
struct CmosProcess {
    std::shared_ptr<const Cards> models;
    std::string nfet;
    std::string pfet;

    /// The card of one 0.15 µm transistor. `pins` are its drain, gate, source and body; `width` is in µm.
    static std::string transistor(const std::string& name, const std::string& pins, const std::string& device,
                                  double width);
};

/// `generic` or `sky130`. Throws Error if the models of the latter are not under PDK_ROOT.
CmosProcess cmosProcess(std::string_view name);

} // namespace understudy
