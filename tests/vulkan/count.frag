#version 450
#extension GL_GOOGLE_include_directive : require
#include "count.glsl"
layout(location = 0) out vec4 color;

void main()
{
    if (gl_FragCoord.x < 1 && gl_FragCoord.y < 1)
        count();
    color = vec4(1);
}
