// Fills the structs that were generated from round_trip.comp, runs that shader on Mesa's software
// device with the generated layouts, and prints what it read.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

#include "gpu.hpp"

namespace slots = round_trip_comp;
namespace layouts = round_trip_comp_pipeline;

#define CHECK(call) \
    if ((call) != VK_SUCCESS) std::puts(#call), std::exit(1)

static VkPhysicalDevice physical;
static VkDevice device;

static VkPhysicalDevice software_device() {
    VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;
    CHECK(vkCreateInstance(&info, nullptr, &instance));
    VkPhysicalDevice devices[16];
    uint32_t count = 16;
    CHECK(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t at = 0; at < count; at++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[at], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) return devices[at];
    }
    std::puts("no software device");
    std::exit(1);
}

// Makes a buffer for a binding, and gives its memory. lavapipe has one type of memory.
static void* bind(VkDescriptorSet set, uint32_t binding, VkDescriptorType type, size_t size) {
    VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO};
    info.size = size;
    info.usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    VkDescriptorBufferInfo whole{VK_NULL_HANDLE, 0, size};
    CHECK(vkCreateBuffer(device, &info, nullptr, &whole.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, whole.buffer, &needs);
    VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, 0};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(device, &allocation, nullptr, &memory));
    CHECK(vkBindBufferMemory(device, whole.buffer, memory, 0));
    VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, 0, 1, type, nullptr, &whole};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
    void* mapped;
    CHECK(vkMapMemory(device, memory, 0, size, 0, &mapped));
    return mapped;
}

template <typename Bindings>
static VkDescriptorSetLayout set_layout(const Bindings& bindings) {
    VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO};
    info.bindingCount = bindings.size();
    info.pBindings = bindings.data();
    VkDescriptorSetLayout layout;
    CHECK(vkCreateDescriptorSetLayout(device, &info, nullptr, &layout));
    return layout;
}

static VkPipeline compute_pipeline(VkPipelineLayout layout, uint32_t constant) {
    std::ifstream file("round_trip.spv", std::ios::binary);
    std::vector<char> code(std::istreambuf_iterator<char>(file), {});
    VkShaderModuleCreateInfo source{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                    code.size(), reinterpret_cast<uint32_t*>(code.data())};
    VkSpecializationMapEntry entry{slots::CHOSEN_id, 0, sizeof constant};
    VkSpecializationInfo constants{1, &entry, sizeof constant, &constant};
    VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO};
    info.stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                  VK_SHADER_STAGE_COMPUTE_BIT, VK_NULL_HANDLE, "main", &constants};
    info.layout = layout;
    CHECK(vkCreateShaderModule(device, &source, nullptr, &info.stage.module));
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    return pipeline;
}

int main() {
    physical = software_device();
    float priority = 1;
    VkDeviceQueueCreateInfo queues{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queues};
    CHECK(vkCreateDevice(physical, &device_info, nullptr, &device));

    VkDescriptorSetLayout set_layouts[layouts::set_count]{
        set_layout(layouts::set0), set_layout(layouts::set1)};
    VkPipelineLayoutCreateInfo layout_info{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, layouts::set_count, set_layouts,
        layouts::push_constant_ranges.size(), layouts::push_constant_ranges.data()};
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &layout_info, nullptr, &layout));

    VkDescriptorPoolSize sizes[]{
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2}};
    VkDescriptorPoolCreateInfo pool_info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, layouts::set_count, 2, sizes};
    VkDescriptorSetAllocateInfo sets_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                          VK_NULL_HANDLE, layouts::set_count, set_layouts};
    CHECK(vkCreateDescriptorPool(device, &pool_info, nullptr, &sets_info.descriptorPool));
    VkDescriptorSet sets[layouts::set_count];
    CHECK(vkAllocateDescriptorSets(device, &sets_info, sets));

    Scene scene{};
    scene.lit = true;
    scene.fog = {2, 3, 4};
    scene.turn[2][1] = 5;
    scene.by_rows[1][2] = 6;
    scene.weights = {7, 8, 9};
    scene.lights[1].cone[1] = 10;
    scene.last = 11;
    *static_cast<Scene*>(bind(sets[slots::scene_set], slots::scene_binding,
                              VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, sizeof scene)) = scene;
    auto* points = static_cast<Points*>(
        bind(sets[slots::Points_set], slots::Points_binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
             Points::points_offset + 3 * Points::points_stride));
    points->count = 12;
    reinterpret_cast<PointsElement*>(points + 1)[2].value = {0, 0, 13};
    Pushed pushed{};
    pushed.tint[1] = 14;
    auto* read = static_cast<Read*>(bind(sets[slots::Read_set], slots::Read_binding,
                                         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sizeof(Read)));

    VkCommandPoolCreateInfo commands_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferAllocateInfo buffer_info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                            VK_NULL_HANDLE, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    CHECK(vkCreateCommandPool(device, &commands_info, nullptr, &buffer_info.commandPool));
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(device, &buffer_info, &commands));
    VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute_pipeline(layout, 15));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0,
                            layouts::set_count, sets, 0, nullptr);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, slots::pushed_offset,
                       slots::pushed_size, reinterpret_cast<char*>(&pushed) + slots::pushed_offset);
    vkCmdDispatch(commands, read->values.size() / slots::workgroup_size_x, 1, 1);
    CHECK(vkEndCommandBuffer(commands));
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    for (float value : read->values) std::printf("%g ", value);
}
