layout(binding = 0) buffer Counts { uint counts[5]; };
layout(push_constant) uniform Job { uint kernel; uint rounds; };

void count()
{
    uint noise = kernel;
    for (uint i = 0; i < rounds; i++)
        noise = (noise ^ (noise >> 7)) * 1664525u + 1013904223u;
    atomicXor(counts[4], noise);
    atomicAdd(counts[kernel], 1);
}
