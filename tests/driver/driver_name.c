/* Prints the driver and device that the other test programs get. */
#include <stdio.h>
#include <string.h>

#include "samples/support/cl.h"
#include "samples/support/vk.h"

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "vulkan") == 0) {
        struct sample_vk vk;
        sample_vk_init_instance(&vk, &(struct sample_vk_options){.api_version = VK_API_VERSION_1_0});
        puts(vk.properties.deviceName);
        sample_vk_finish(&vk);
    } else if (argc == 2 && strcmp(argv[1], "opencl") == 0) {
        struct sample_cl cl;
        char platform[1024], device[1024];
        sample_cl_init(&cl, 0);
        SAMPLE_CHECK(clGetPlatformInfo(cl.platform, CL_PLATFORM_NAME, sizeof(platform), platform, NULL));
        SAMPLE_CHECK(clGetDeviceInfo(cl.device, CL_DEVICE_NAME, sizeof(device), device, NULL));
        printf("%s, %s\n", platform, device);
        sample_cl_finish(&cl);
    } else {
        sample_fail("usage: driver-name vulkan|opencl");
    }
    return 0;
}
