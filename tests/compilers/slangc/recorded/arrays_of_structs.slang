// Field by field; and if unbounded, each field in its own space.
struct Layer { Texture2D color; Texture2D masks[2]; SamplerState filtering; };
Layer few[3];
Layer many[];
Sampler2D pairs[];
Texture2D after;

//= reflected -target hlsl -profile sm_6_6
// slots few.color t 0 0 3
// slots few.masks t 0 3 6
// slots few.filtering s 0 0 3
// slots many.color t 1 0 None
// slots many.masks t 2 0 None
// slots many.filtering s 3 0 None
// slots pairs t 4 0 None
// slots pairs s 5 0 None
// slots after t 0 9 1
//= reflected -target spirv
// slots few.color binding 0 0 1
// slots few.masks binding 0 1 1
// slots few.filtering binding 0 2 1
// slots many.color binding 0 3 1
// slots many.masks binding 0 4 1
// slots many.filtering binding 0 5 1
// slots pairs binding 0 6 1
// slots after binding 0 7 1
