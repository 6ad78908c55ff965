#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Counts { uint counts[5]; };

void main()
{
    atomicAdd(counts[0], 1);
}
