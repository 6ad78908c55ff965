#version 450
layout(location = 0) in vec2 corner;
layout(location = 0) out vec4 color;

void main()
{
    if (length(corner) > 1.0)
        discard;
    color = vec4(1.0, 1.0, 0.0, 1.0);
}
