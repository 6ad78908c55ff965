#version 450
#extension GL_GOOGLE_include_directive : require
#include "image.glsl"

void main()
{
    uint sum = 0;
    for (int i = -radius; i <= radius; i++)
        sum += image[texel(i, 0)];
    halfway[texel(0, 0)] = sum / (2 * radius + 1);
}
