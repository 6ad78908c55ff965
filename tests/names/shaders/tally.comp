#version 450
// Built several ways, to offer one source of a name at a time.
#ifdef SPECIALIZED
layout(local_size_x_id = 0, local_size_x = 2, local_size_y = 4) in;
layout(constant_id = 1) const int OFFSET = 0;
layout(constant_id = 2) const float SCALE = 1.0;
layout(constant_id = 3) const bool FAST = false;
#else
layout(local_size_x = 8, local_size_y = 2) in;
#endif
layout(binding = 0) buffer Totals { uint runs, scratch; };

#ifdef PUSH
struct Shape { uint rows, columns; };
layout(push_constant) uniform Push { Shape shape; int bias; float scale; uvec2 tile; uint steps[2]; mat2 turn; uint late; };
#endif

#ifdef HELPER
bool first() { return gl_LocalInvocationIndex == 0; }
void sharpen(uint amount)
{
    for (uint i = 0; i < amount; i++)
        scratch = scratch * 3 + i;
}
#endif

void main()
{
#ifdef HELPER
    if (first())
        sharpen(3);
#endif
#ifdef SPECIALIZED
    scratch = FAST ? uint(OFFSET) : uint(SCALE * 2.0);
#endif
#ifdef PUSH
    scratch = shape.rows;
#endif
#ifdef EDITED
    scratch = runs * 7;
#endif
#ifdef EMBEDDED
    scratch = runs + gl_WorkGroupID.x;
#endif
    if (gl_LocalInvocationIndex == 0)
        atomicAdd(runs, 1);
}
