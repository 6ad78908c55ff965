#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uint values[]; };
layout(push_constant) uniform Work { uint steps; };

void main()
{
    uint value = gl_GlobalInvocationID.x;
    for (uint i = 0; i < steps; i++)
        value = (value ^ (value >> 7)) * 2654435761u + 1u;
    values[gl_GlobalInvocationID.x] = value;
}
