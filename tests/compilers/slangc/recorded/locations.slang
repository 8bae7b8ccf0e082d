// A written location counts from its struct's; `SV_TargetN` is not location N.
struct Corner { float3 at : POSITION; float2x3 basis : BASIS; float weights[2] : WEIGHT; };
struct Tile { [[vk::location(1)]] float2 origin : ORIGIN; };
struct Colors { float4 glow : SV_Target2; float depth : SV_Depth; float4 lit : SV_Target0; };
[shader("vertex")]
float4 place(Corner corner, Tile tile, [[vk::location(0)]] float fade : FADE, out float2 uv : UV)
    : SV_Position { uv = 0; return 0; }
[shader("fragment")]
Colors paint(float4 at : SV_Position, float2 uv : UV) { Colors colors = {}; return colors; }

//= reflected -target spirv
// locations corner.at input 1
// locations corner.basis input 2
// locations corner.weights input 5
// locations tile.origin input 8
// locations fade input 0
// locations uv output 0
// locations uv input 0
// locations $Result.glow output 0
// locations $Result.lit output 1
//= reflected -target spirv -matrix-layout-row-major
// locations corner.at input 1
// locations corner.basis input 2
// locations corner.weights input 4
// locations tile.origin input 7
// locations fade input 0
// locations uv output 0
// locations uv input 0
// locations $Result.glow output 0
// locations $Result.lit output 1
