#pragma once

#define CASCADES 2
#define SLOT(letter, number) register(letter##number)

struct Frame
{
    float4x4 clipFromWorld;
    float seconds;
};

ConstantBuffer<Frame> frame : SLOT(b, 0);
