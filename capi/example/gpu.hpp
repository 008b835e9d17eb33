// Just enough Vulkan for the example: one buffer, compute pipelines, and a dispatch that waits.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <string>

#include <vulkan/vulkan.h>
#include <wavelift.hpp>

class Gpu {
public:
    struct Pipeline {
        VkDescriptorSet set;
        VkPipelineLayout layout;
        VkPipeline pipeline;
    };

    struct Range {
        uint32_t binding;
        VkDeviceSize offset, bytes;
    };

    VkPhysicalDeviceLimits limits{};
    std::span<std::byte> memory;

    explicit Gpu(size_t memory_bytes) {
        make_device();
        make_buffer(memory_bytes);

        const VkDescriptorPoolSize buffers{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 256};
        descriptors_ = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                            {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                             .maxSets = 64, .poolSizeCount = 1, .pPoolSizes = &buffers});
        const auto pool = make(vkCreateCommandPool, vkDestroyCommandPool,
                               {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                .queueFamilyIndex = family_});
        const VkCommandBufferAllocateInfo one{
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
            .commandPool = pool, .commandBufferCount = 1};
        check(vkAllocateCommandBuffers(device_, &one, &commands_));
    }

    Gpu(const Gpu&) = delete;

    Pipeline make_pipeline(const WaveliftModule& module) {
        // A real host enables what its device has, and says so in its WaveliftTarget.
        if (module.features != 0) {
            const auto first = WaveliftFeature(std::countr_zero(module.features));
            throw std::runtime_error(std::string("not enabled: ") + wavelift_feature_name(first));
        }
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        for (const WaveliftBinding* it : wavelift::bindings(module)) {
            bindings.push_back(
                {it->number, VkDescriptorType(it->descriptor_type), it->count, module.vulkan_stage});
        }
        const auto set_layout =
            make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                 {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                  .bindingCount = uint32_t(bindings.size()), .pBindings = bindings.data()});
        const VkPushConstantRange push{module.vulkan_stage, module.push_offset, module.push_bytes};
        const auto code = make(vkCreateShaderModule, vkDestroyShaderModule,
                               {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                .codeSize = 4 * module.spirv_count, .pCode = module.spirv});

        Pipeline made{};
        made.layout = make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .setLayoutCount = 1, .pSetLayouts = &set_layout,
                            .pushConstantRangeCount = push.size > 0, .pPushConstantRanges = &push});
        const VkComputePipelineCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = code, .pName = "main"},
            .layout = made.layout};
        check(vkCreateComputePipelines(device_, nullptr, 1, &info, nullptr, &made.pipeline));
        undo_.push_back([this, made] { vkDestroyPipeline(device_, made.pipeline, nullptr); });
        const VkDescriptorSetAllocateInfo set{
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
            .descriptorPool = descriptors_, .descriptorSetCount = 1, .pSetLayouts = &set_layout};
        check(vkAllocateDescriptorSets(device_, &set, &made.set));
        return made;
    }

    void run(const Pipeline& pipeline, std::span<const Range> ranges, uint32_t push_offset,
             wavelift::Words pushed, uint32_t groups) {
        for (const Range& range : ranges) {
            const VkDescriptorBufferInfo buffer{buffer_, range.offset, range.bytes};
            const VkWriteDescriptorSet write{
                .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                .dstSet = pipeline.set, .dstBinding = range.binding, .descriptorCount = 1,
                .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &buffer};
            vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
        }
        const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        check(vkBeginCommandBuffer(commands_, &begin));
        vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.pipeline);
        vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1,
                                &pipeline.set, 0, nullptr);
        if (!pushed.empty()) {
            vkCmdPushConstants(commands_, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, push_offset,
                               uint32_t(pushed.size_bytes()), pushed.data());
        }
        vkCmdDispatch(commands_, groups, 1, 1);
        const VkMemoryBarrier written{
            .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
            .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
        vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                             VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                             &written, 0, nullptr, 0, nullptr);
        check(vkEndCommandBuffer(commands_));
        const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                  .commandBufferCount = 1, .pCommandBuffers = &commands_};
        check(vkQueueSubmit(queue_, 1, &submit, nullptr));
        check(vkQueueWaitIdle(queue_));
    }

private:
    static void check(VkResult result) {
        if (result < 0) throw std::runtime_error("Vulkan error " + std::to_string(result));
    }

    template <class Info, class T>
    T make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, T*),
           void (*destroy)(VkDevice, T, const VkAllocationCallbacks*), const Info& info) {
        T object{};
        check(create(device_, &info, nullptr, &object));
        undo_.push_back([this, destroy, object] { destroy(device_, object, nullptr); });
        return object;
    }

    void make_device() {
        const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                            .apiVersion = VK_API_VERSION_1_3};
        const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                 .pApplicationInfo = &application};
        VkInstance instance{};
        check(vkCreateInstance(&instance_info, nullptr, &instance));
        undo_.push_back([instance] { vkDestroyInstance(instance, nullptr); });

        uint32_t count = 1;
        check(vkEnumeratePhysicalDevices(instance, &count, &physical_));
        if (count == 0) throw std::runtime_error("there is no Vulkan device");
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(physical_, &properties);
        limits = properties.limits;

        std::array<VkQueueFamilyProperties, 16> families{};
        count = uint32_t(families.size());
        vkGetPhysicalDeviceQueueFamilyProperties(physical_, &count, families.data());
        while (!(families.at(family_).queueFlags & VK_QUEUE_COMPUTE_BIT)) ++family_;

        const float priority = 1;
        const VkDeviceQueueCreateInfo queue{
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .queueFamilyIndex = family_, .queueCount = 1, .pQueuePriorities = &priority};
        const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
        check(vkCreateDevice(physical_, &info, nullptr, &device_));
        undo_.push_back([this] { vkDestroyDevice(device_, nullptr); });
        vkGetDeviceQueue(device_, family_, 0, &queue_);
    }

    void make_buffer(size_t bytes) {
        buffer_ = make(vkCreateBuffer, vkDestroyBuffer,
                       {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                        .size = bytes, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT});
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(device_, buffer_, &needs);
        VkPhysicalDeviceMemoryProperties offers;
        vkGetPhysicalDeviceMemoryProperties(physical_, &offers);
        // Vulkan promises such a type for every buffer.
        const VkMemoryPropertyFlags shared =
            VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        uint32_t type = 0;
        while (!(needs.memoryTypeBits >> type & 1) || ~offers.memoryTypes[type].propertyFlags & shared)
            ++type;
        const auto allocation = make(vkAllocateMemory, vkFreeMemory,
                                     {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      .allocationSize = needs.size, .memoryTypeIndex = type});
        check(vkBindBufferMemory(device_, buffer_, allocation, 0));
        void* mapped = nullptr;
        check(vkMapMemory(device_, allocation, 0, bytes, 0, &mapped));
        memory = {static_cast<std::byte*>(mapped), bytes};
    }

    VkPhysicalDevice physical_{};
    VkDevice device_{};
    uint32_t family_ = 0;
    VkQueue queue_{};
    VkBuffer buffer_{};
    VkDescriptorPool descriptors_{};
    VkCommandBuffer commands_{};

    // Destroys all that was made, last first.
    struct Undo : std::vector<std::function<void()>> {
        ~Undo() { std::for_each(rbegin(), rend(), [](auto& step) { step(); }); }
    } undo_;
};
