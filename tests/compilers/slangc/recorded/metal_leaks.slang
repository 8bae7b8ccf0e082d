// Counters and constant buffers' contents inside an argument buffer use up slots outside it.
struct Inner { Texture2D mask; };
struct Arguments { AppendStructuredBuffer<float> queue; ConstantBuffer<Inner> inner; };
ParameterBlock<Arguments> arguments;
RWByteAddressBuffer bytes : register(u4);
ByteAddressBuffer more;
Texture2D image;
Inner endless[];
uniform float after;

//= reflected -target metal
// slots $Globals buffer 0 0 1
// slots arguments buffer 0 1 1
// slots bytes buffer 0 4 1
// slots more buffer 0 3 1
// slots image texture 0 1 1
// slots endless.mask texture 0 0 None
// offsets endless 0
// offsets after 16
