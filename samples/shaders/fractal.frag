#version 450
layout(location = 0) in vec2 corner;
layout(location = 0) out vec4 color;

void main()
{
    const int limit = 200;
    vec2 z = vec2(0.0);
    int steps = 0;
    for (; steps < limit && dot(z, z) < 4.0; steps++)
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + corner * 1.25 - vec2(0.5, 0.0);
    color = vec4(float(steps) / limit, 0.0, 0.0, 1.0);
}
