// An id that no constant has makes a nameless one.
#version 450
layout(constant_id = 1) const int width = 8;
layout(local_size_x_id = 1, local_size_y_id = 2) in;
void main() {}

//= reflected -target spirv -entry main -stage compute
// slots width constant_id 0 1 1
// slots _ constant_id 0 2 1
