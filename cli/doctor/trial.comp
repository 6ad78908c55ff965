#version 450

layout(local_size_x = 8) in;
layout(binding = 0) buffer Results { uint results[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    results[i] = i * 3u + 1u;
}
