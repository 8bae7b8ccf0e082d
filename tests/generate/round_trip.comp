#version 450
layout(local_size_x = 5) in;
layout(constant_id = 7) const uint CHOSEN = 0;
struct Light { vec3 at; float range; vec2 cone; };
layout(set = 1, binding = 2) uniform Scene {
    bool lit;
    vec3 fog;
    mat3 turn;
    layout(row_major) mat3x2 by_rows;
    float weights[3];
    Light lights[2];
    uint last;
} scene;
layout(binding = 3) readonly buffer Points { uint count; vec3 points[]; };
layout(binding = 0) writeonly buffer Read { float values[15]; };
layout(push_constant) uniform Pushed { layout(offset = 16) vec2 tint; } pushed;

void main() {
    float read[15] = {
        float(scene.lit), scene.fog.x, scene.fog.y, scene.fog.z, scene.turn[2][1],
        scene.by_rows[2][1], scene.weights[0], scene.weights[1], scene.weights[2],
        scene.lights[1].cone.y, float(scene.last), float(count), points[2].z, pushed.tint.y,
        float(CHOSEN),
    };
    values[gl_GlobalInvocationID.x] = read[gl_GlobalInvocationID.x];
}
