// Plain globals are the shader's own, and uniform blocks are std140 even as push constants.
#version 450
layout(set = 1, binding = 2) uniform sampler2D albedo;
layout(push_constant) uniform Push { float weights[2]; float scale; } push;
layout(std430) uniform Tight { float steps[2]; float last; } tight;
layout(constant_id = 3) const int taps = 4;
buffer Totals { vec3 sum; } totals;
float scratch;
layout(location = 2) in vec2 uv;
in vec3 normal;
out vec4 color;
void main() {}

//= reflected -target spirv -entry main -stage fragment
// slots albedo binding 1 2 1
// slots push push_constant 0 0 1
// slots tight binding 0 0 1
// slots taps constant_id 0 3 1
// slots totals binding 0 1 1
// offsets push.weights 0
// offsets push.scale 32
// offsets tight.steps 0
// offsets tight.last 8
// locations uv input 2
// locations normal input 0
// locations color output 0
