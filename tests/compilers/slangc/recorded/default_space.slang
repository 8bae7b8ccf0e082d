// Push and specialisation constants leave set 0 to the block; a written id does not.
struct Frame { float time; };
[[vk::push_constant]] Frame pushed;
[SpecializationConstant] const int quality = 1;
#ifdef NUMBERED
[vk::constant_id(0)] const int taps = 4;
#endif
ParameterBlock<Frame> frame;

//= reflected -target spirv
// slots pushed push_constant 0 0 1
// slots quality constant_id 0 0 1
// slots frame binding 0 0 1
// offsets pushed.time 0
// offsets frame.time 0
//= reflected -target spirv -DNUMBERED
// slots pushed push_constant 0 0 1
// slots quality constant_id 0 1 1
// slots taps constant_id 0 0 1
// slots frame binding 1 0 1
// offsets pushed.time 0
// offsets frame.time 0
//= reflected -target hlsl -profile sm_6_6
// slots $Globals b 0 0 1
// slots pushed b 0 1 1
// slots frame b 1 0 1
// offsets pushed.time 0
// offsets quality 0
// offsets frame.time 0
