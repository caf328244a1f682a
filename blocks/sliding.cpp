#include "blocks/sliding.h"

namespace understudy {

Slider sliderOf(BlockBuilder& b, const std::string& mass)
{
    const Slider slider{b.param(mass), b.param("coulomb"), b.param(b.has("static") ? "static" : "coulomb"),
                        b.param("viscous")};
    b.require(slider.mass > 0, mass + " must be greater than 0");
    b.require(slider.coulomb >= 0 && slider.viscous >= 0, "coulomb and viscous must not be negative");
    b.require(slider.breakaway >= slider.coulomb, "static must not be less than coulomb");
    return slider;
}

Expr slide(BlockBuilder& b, const Slider& slider, const Variable& v, Expr v0, Expr force)
{
    const Variable direction = b.memory(sign(v0));
    // The rounding errors of an implicit method reach even a state that stands still, and must not count as motion.
    const Variable stuck = b.memory(0);
    b.remember(stuck, equal(direction.value, 0));
    const Expr moving = sign(b.held(v.value));
    const Expr rests = moving * b.held(v.value) <= 1e-9 * stuck.value;
    const Expr loosened = b.onlyWhile(rests, [&] {
        return (slider.mayAdvance && force > slider.breakaway) - (slider.mayRetreat && force < -slider.breakaway);
    });
    b.latch(direction, select(rests, loosened, moving));

    const Expr slides = isTrue(direction.value);
    const Expr brakes = slides && b.onlyWhile(slides, [&] { return direction.value * force < slider.coulomb; });
    b.reset(v, b.onlyWhile(brakes, [&] { return direction.value * v.value < 0; }), 0);
    b.derivative(
        v, select(slides, (force - direction.value * slider.coulomb - slider.viscous * v.value) / slider.mass, 0));
    return direction.value;
}

} // namespace understudy
