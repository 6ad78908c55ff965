#version 450
layout(location = 0) in vec2 corner;
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(0.0, corner.y * 0.5 + 0.5, 1.0, 1.0);
}
