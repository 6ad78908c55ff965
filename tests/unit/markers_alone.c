/* Compiled as C99 and as C++, with strict warnings, to show that the header stands alone. */
#include <gpustamp/markers.h>

int main(void)
{
    gpustamp_frame();
    gpustamp_push("alone");
    gpustamp_pop();
    return 0;
}
