/* Vulkan, with what older headers lack and programs may still use. Structs that the layer does not look into
 * are void. generate.py reads this file too, and takes each extension named here as known: declare all of
 * its action commands. */
#ifndef LAYER_VK_NEWER_H
#define LAYER_VK_NEWER_H

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>
#include <vulkan/vulkan_core.h>

#define LAYER_RENDERING_CONTENTS_INLINE_BIT 0x10u
#define LAYER_QUEUE_VIDEO_ENCODE_BIT 0x40u
#define LAYER_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2 ((VkStructureType)1000470005)
#define LAYER_OBJECT_TYPE_SHADER 1000482000

#ifndef VK_EXT_layer_settings
#define VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT ((VkStructureType)1000496000)
typedef enum VkLayerSettingTypeEXT {
    VK_LAYER_SETTING_TYPE_BOOL32_EXT,
    VK_LAYER_SETTING_TYPE_INT32_EXT,
    VK_LAYER_SETTING_TYPE_INT64_EXT,
    VK_LAYER_SETTING_TYPE_UINT32_EXT,
    VK_LAYER_SETTING_TYPE_UINT64_EXT,
    VK_LAYER_SETTING_TYPE_FLOAT32_EXT,
    VK_LAYER_SETTING_TYPE_FLOAT64_EXT,
    VK_LAYER_SETTING_TYPE_STRING_EXT,
    VK_LAYER_SETTING_TYPE_MAX_ENUM_EXT = 0x7FFFFFFF
} VkLayerSettingTypeEXT;
typedef struct VkLayerSettingEXT {
    const char *pLayerName;
    const char *pSettingName;
    VkLayerSettingTypeEXT type;
    uint32_t valueCount;
    const void *pValues;
} VkLayerSettingEXT;
typedef struct VkLayerSettingsCreateInfoEXT {
    VkStructureType sType;
    const void *pNext;
    uint32_t settingCount;
    const VkLayerSettingEXT *pSettings;
} VkLayerSettingsCreateInfoEXT;
#endif

#ifndef VK_EXT_shader_object
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)
#define VK_SHADER_CODE_TYPE_SPIRV_EXT 1
typedef struct VkShaderCreateInfoEXT {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    uint32_t codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
} VkShaderCreateInfoEXT;
typedef VkResult(VKAPI_PTR *PFN_vkCreateShadersEXT)(VkDevice device, uint32_t createInfoCount,
                                                    const VkShaderCreateInfoEXT *pCreateInfos,
                                                    const VkAllocationCallbacks *pAllocator,
                                                    VkShaderEXT *pShaders);
typedef void(VKAPI_PTR *PFN_vkDestroyShaderEXT)(VkDevice device, VkShaderEXT shader,
                                                const VkAllocationCallbacks *pAllocator);
typedef void(VKAPI_PTR *PFN_vkCmdBindShadersEXT)(VkCommandBuffer commandBuffer, uint32_t stageCount,
                                                 const VkShaderStageFlagBits *pStages,
                                                 const VkShaderEXT *pShaders);
#endif

#ifndef VK_EXT_device_generated_commands
/* Only the members that the layer reads; the struct goes on. */
typedef struct VkGeneratedCommandsInfoEXT {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags shaderStages;
    uint64_t indirectExecutionSet;
} VkGeneratedCommandsInfoEXT;
typedef void(VKAPI_PTR *PFN_vkCmdPreprocessGeneratedCommandsEXT)(
    VkCommandBuffer commandBuffer, const VkGeneratedCommandsInfoEXT *pGeneratedCommandsInfo,
    VkCommandBuffer stateCommandBuffer);
typedef void(VKAPI_PTR *PFN_vkCmdExecuteGeneratedCommandsEXT)(
    VkCommandBuffer commandBuffer, VkBool32 isPreprocessed,
    const VkGeneratedCommandsInfoEXT *pGeneratedCommandsInfo);
#endif

#ifndef VK_VERSION_1_4
/* Headers from 1.3.274 have this as VkPushConstantsInfoKHR. */
typedef struct VkPushConstantsInfo {
    VkStructureType sType;
    const void *pNext;
    VkPipelineLayout layout;
    VkShaderStageFlags stageFlags;
    uint32_t offset, size;
    const void *pValues;
} VkPushConstantsInfo;
typedef void(VKAPI_PTR *PFN_vkCmdPushConstants2)(VkCommandBuffer commandBuffer,
                                                 const VkPushConstantsInfo *pPushConstantsInfo);
#endif

/* Headers before 1.3.274 keep this among the provisional extensions. */
#ifndef VK_KHR_video_encode_queue
typedef void(VKAPI_PTR *PFN_vkCmdEncodeVideoKHR)(VkCommandBuffer commandBuffer, const void *pEncodeInfo);
#endif

#ifndef VK_QCOM_tile_shading
typedef void VkPerTileBeginInfoQCOM, VkPerTileEndInfoQCOM;
typedef void(VKAPI_PTR *PFN_vkCmdDispatchTileQCOM)(VkCommandBuffer commandBuffer,
                                                   const void *pDispatchTileInfo);
typedef void(VKAPI_PTR *PFN_vkCmdBeginPerTileExecutionQCOM)(VkCommandBuffer commandBuffer,
                                                            const void *pPerTileBeginInfo);
typedef void(VKAPI_PTR *PFN_vkCmdEndPerTileExecutionQCOM)(VkCommandBuffer commandBuffer,
                                                          const void *pPerTileEndInfo);
#endif

#ifndef VK_KHR_device_address_commands
typedef void(VKAPI_PTR *PFN_vkCmdDrawIndirect2KHR)(VkCommandBuffer commandBuffer, const void *pInfo);
typedef void(VKAPI_PTR *PFN_vkCmdDrawIndexedIndirect2KHR)(VkCommandBuffer commandBuffer, const void *pInfo);
typedef void(VKAPI_PTR *PFN_vkCmdDispatchIndirect2KHR)(VkCommandBuffer commandBuffer, const void *pInfo);
typedef void(VKAPI_PTR *PFN_vkCmdCopyMemoryKHR)(VkCommandBuffer commandBuffer, const void *pCopyMemoryInfo);
typedef void(VKAPI_PTR *PFN_vkCmdCopyMemoryToImageKHR)(VkCommandBuffer commandBuffer,
                                                       const void *pCopyMemoryInfo);
typedef void(VKAPI_PTR *PFN_vkCmdCopyImageToMemoryKHR)(VkCommandBuffer commandBuffer,
                                                       const void *pCopyMemoryInfo);
typedef void(VKAPI_PTR *PFN_vkCmdUpdateMemoryKHR)(VkCommandBuffer commandBuffer, const void *pDstRange,
                                                  VkFlags dstFlags, VkDeviceSize dataSize, const void *pData);
typedef void(VKAPI_PTR *PFN_vkCmdFillMemoryKHR)(VkCommandBuffer commandBuffer, const void *pDstRange,
                                                VkFlags dstFlags, uint32_t data);
typedef void(VKAPI_PTR *PFN_vkCmdCopyQueryPoolResultsToMemoryKHR)(VkCommandBuffer commandBuffer,
                                                                  VkQueryPool queryPool, uint32_t firstQuery,
                                                                  uint32_t queryCount, const void *pDstRange,
                                                                  VkFlags dstFlags,
                                                                  VkQueryResultFlags queryResultFlags);
typedef void(VKAPI_PTR *PFN_vkCmdDrawIndirectCount2KHR)(VkCommandBuffer commandBuffer, const void *pInfo);
typedef void(VKAPI_PTR *PFN_vkCmdDrawIndexedIndirectCount2KHR)(VkCommandBuffer commandBuffer,
                                                               const void *pInfo);
typedef void(VKAPI_PTR *PFN_vkCmdBeginConditionalRendering2EXT)(VkCommandBuffer commandBuffer,
                                                                const void *pConditionalRenderingBegin);
typedef void(VKAPI_PTR *PFN_vkCmdDrawIndirectByteCount2EXT)(VkCommandBuffer commandBuffer,
                                                            uint32_t instanceCount, uint32_t firstInstance,
                                                            const void *pCounterInfo, uint32_t counterOffset,
                                                            uint32_t vertexStride);
typedef void(VKAPI_PTR *PFN_vkCmdDrawMeshTasksIndirect2EXT)(VkCommandBuffer commandBuffer, const void *pInfo);
typedef void(VKAPI_PTR *PFN_vkCmdDrawMeshTasksIndirectCount2EXT)(VkCommandBuffer commandBuffer,
                                                                 const void *pInfo);
typedef void(VKAPI_PTR *PFN_vkCmdWriteMarkerToMemoryAMD)(VkCommandBuffer commandBuffer, const void *pInfo);
#endif

#ifndef VK_NV_device_generated_commands_compute
typedef void(VKAPI_PTR *PFN_vkCmdUpdatePipelineIndirectBufferNV)(VkCommandBuffer commandBuffer,
                                                                 VkPipelineBindPoint pipelineBindPoint,
                                                                 VkPipeline pipeline);
#endif

#ifndef VK_ARM_tensors
typedef void(VKAPI_PTR *PFN_vkCmdCopyTensorARM)(VkCommandBuffer commandBuffer, const void *pCopyTensorInfo);
#endif

#ifndef VK_KHR_present_wait2
typedef VkResult(VKAPI_PTR *PFN_vkWaitForPresent2KHR)(VkDevice device, VkSwapchainKHR swapchain,
                                                      const void *pPresentWait2Info);
#endif

#ifndef VK_NV_cooperative_vector
typedef void(VKAPI_PTR *PFN_vkCmdConvertCooperativeVectorMatrixNV)(VkCommandBuffer commandBuffer,
                                                                   uint32_t infoCount, const void *pInfos);
#endif

#ifndef VK_ARM_data_graph
typedef void(VKAPI_PTR *PFN_vkCmdDispatchDataGraphARM)(VkCommandBuffer commandBuffer, uint64_t session,
                                                       const void *pInfo);
#endif

#ifndef VK_KHR_copy_memory_indirect
typedef void(VKAPI_PTR *PFN_vkCmdCopyMemoryIndirectKHR)(VkCommandBuffer commandBuffer,
                                                        const void *pCopyMemoryIndirectInfo);
typedef void(VKAPI_PTR *PFN_vkCmdCopyMemoryToImageIndirectKHR)(VkCommandBuffer commandBuffer,
                                                               const void *pCopyMemoryToImageIndirectInfo);
#endif

#ifndef VK_EXT_memory_decompression
typedef void(VKAPI_PTR *PFN_vkCmdDecompressMemoryEXT)(VkCommandBuffer commandBuffer,
                                                      const void *pDecompressMemoryInfoEXT);
typedef void(VKAPI_PTR *PFN_vkCmdDecompressMemoryIndirectCountEXT)(
    VkCommandBuffer commandBuffer, VkFlags64 decompressionMethod, VkDeviceAddress indirectCommandsAddress,
    VkDeviceAddress indirectCommandsCountAddress, uint32_t maxDecompressionCount, uint32_t stride);
#endif

#ifndef VK_NV_cluster_acceleration_structure
typedef void(VKAPI_PTR *PFN_vkCmdBuildClusterAccelerationStructureIndirectNV)(VkCommandBuffer commandBuffer,
                                                                              const void *pCommandInfos);
#endif

#ifndef VK_NV_partitioned_acceleration_structure
typedef void(VKAPI_PTR *PFN_vkCmdBuildPartitionedAccelerationStructuresNV)(VkCommandBuffer commandBuffer,
                                                                           const void *pBuildInfo);
#endif

#ifndef VK_EXT_custom_resolve
typedef void(VKAPI_PTR *PFN_vkCmdBeginCustomResolveEXT)(VkCommandBuffer commandBuffer,
                                                        const void *pBeginCustomResolveInfo);
#endif

#ifndef VK_KHR_maintenance10
typedef void VkRenderingEndInfoKHR;
typedef void(VKAPI_PTR *PFN_vkCmdEndRendering2KHR)(VkCommandBuffer commandBuffer,
                                                   const void *pRenderingEndInfo);
#endif

#endif
