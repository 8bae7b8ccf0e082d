#include <cstdio>

#include "gpu.hpp"

int main() {
    gpu::Draw draw{};
    draw.scroll = {0.5f, 0.0f};
    std::printf("%zu bytes to push; the atlas is binding %u\n", sizeof draw,
                gpu::sprite_frag::atlas_binding);
}
