#version 450
#extension GL_GOOGLE_include_directive : require
#include "image.glsl"

void main()
{
    atomicAdd(bins[image[texel(0, 0)]], 1);
}
