// The square, wrapping image that the compute sample works on, one grey level per uint.
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) buffer Image { uint image[]; };
layout(binding = 1) buffer Halfway { uint halfway[]; };
layout(binding = 2) buffer Bins { uint bins[]; };
layout(push_constant) uniform Shape { int size; int radius; };

int texel(int dx, int dy)
{
    ivec2 at = (ivec2(gl_GlobalInvocationID.xy) + ivec2(dx, dy) + size) % size;
    return at.y * size + at.x;
}
