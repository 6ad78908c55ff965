#version 450
layout(push_constant) uniform Quad { vec2 centre; float half_side; };
layout(location = 0) out vec2 corner;

void main()
{
    corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
    gl_Position = vec4(centre + corner * half_side, 0.0, 1.0);
}
