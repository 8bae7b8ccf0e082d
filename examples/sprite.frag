// Try: bindlens layout examples/sprite.frag
#version 450

layout(set = 0, binding = 0) uniform sampler2D atlas;

layout(set = 0, binding = 1, std430) readonly buffer Palette
{
    vec3 colors[];
} palette;

layout(push_constant) uniform Draw
{
    uint color;
    vec2 scroll;
} draw;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main()
{
    result = texture(atlas, uv + draw.scroll) * vec4(palette.colors[draw.color], 1);
}
