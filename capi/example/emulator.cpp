// A tiny PS4 emulator. A "game" puts a compute shader, its descriptors and its data in guest memory
// and dispatches it three times. The host recompiles it, and runs it on a Vulkan device.
//
// Usage: emulator CACHE_FOLDER

#include <algorithm>
#include <bit>
#include <cstring>
#include <iostream>
#include <map>
#include <thread>

#include <wavelift.hpp>

#include "gpu.hpp"

// All of guest memory is one buffer that the device and the host both see.
struct GuestMemory {
    std::span<std::byte> bytes;

    bool operator()(uint64_t address, std::span<uint32_t> words) const {
        if (address > bytes.size() || words.size_bytes() > bytes.size() - address) return false;
        std::memcpy(words.data(), bytes.data() + address, words.size_bytes());
        return true;
    }

    template <class T>
    void write(uint64_t address, std::initializer_list<T> values) {
        std::memcpy(bytes.data() + address, values.begin(), values.size() * sizeof(T));
    }
};

// What a game's command buffer sets before a dispatch.
struct Registers {
    uint64_t program;
    std::array<uint32_t, 3> threads;
    std::vector<uint32_t> user_data;
};

class Emulator {
public:
    explicit Emulator(const char* cache_folder) : cache_(cache_folder, 256 << 20) {
        target_.device_addresses = false;
        target_.storage_buffer_alignment = uint32_t(gpu_.limits.minStorageBufferOffsetAlignment);
        target_.max_storage_buffers = gpu_.limits.maxPerStageDescriptorStorageBuffers;
        options_.target = &target_;
    }

    GuestMemory memory() { return {gpu_.memory}; }
    const wavelift::Cache& cache() const { return cache_; }

    void dispatch(const Registers& registers, uint32_t groups) {
        Program& program = find_program(registers);
        wavelift::check(program.shader.resolve(registers.user_data, memory(), draw_));
        const Variant& variant = find_variant(program);
        const WaveliftModule& module = variant.modules[0];

        std::vector<Gpu::Range> ranges;
        for (const WaveliftBinding* binding : wavelift::bindings(module)) {
            if (binding->kind != WAVELIFT_BINDING_KIND_BUFFER)
                throw std::runtime_error("this example binds nothing but guest buffers");
            const auto [start, end] = draw_.buffer(module, binding->index).range;
            if (end > gpu_.memory.size()) throw std::runtime_error("a buffer is not mapped");
            ranges.push_back({binding->number, start, end - start});
        }
        std::vector<uint32_t> constants(module.constant_count);
        draw_.constants(module, constants);
        gpu_.run(variant.pipeline, ranges, module.push_offset, constants, groups);
    }

private:
    struct Variant {
        wavelift::Modules modules;
        Gpu::Pipeline pipeline;
    };

    struct Program {
        wavelift::Shader shader;
        std::map<std::vector<uint32_t>, Variant> variants;
    };

    // Once per shader. This game never changes a shader's code or registers, so its address will do.
    Program& find_program(const Registers& registers) {
        if (auto known = programs_.find(registers.program); known != programs_.end())
            return known->second;

        const auto isa = WAVELIFT_ISA_GCN2;
        std::vector<uint32_t> code(wavelift::measure(isa, registers.program, memory()).count);
        memory()(registers.program, code);
        auto state = wavelift::program(isa, WAVELIFT_STAGE_COMPUTE, code, registers.program);
        std::ranges::copy(registers.threads, state.threads);
        state.user_data_count = uint32_t(registers.user_data.size());
        Program program{wavelift::Shader(state, memory(), cache_), {}};
        return programs_.emplace(registers.program, std::move(program)).first->second;
    }

    // Once per key.
    const Variant& find_variant(Program& program) {
        const auto words = draw_.key();
        const std::vector key(words.begin(), words.end());
        if (auto known = program.variants.find(key); known != program.variants.end())
            return known->second;

        auto modules = program.shader.compile(key, options_);
        for (const char* note : wavelift::notes(modules[0])) std::cerr << "note: " << note << '\n';
        const auto pipeline = gpu_.make_pipeline(modules[0]);
        return program.variants.emplace(key, Variant{std::move(modules), pipeline}).first->second;
    }

    Gpu gpu_{1 << 20};
    wavelift::Cache cache_;
    WaveliftTarget target_ = wavelift::target("vulkan1.3");
    WaveliftOptions options_ = wavelift::options();
    wavelift::Draw draw_;
    std::map<uint64_t, Program> programs_;
};

// Adds `a * x` to four floats, for three arrays `x` of two formats.
static std::array<float, 4> play(Emulator& emulator) {
    constexpr uint32_t code = 0x1000, table = 0x2000, y = 0x3000, x = 0x4000;
    constexpr uint32_t floats = 0x27fac, bytes_as_floats = 0xafac;
    GuestMemory memory = emulator.memory();
    memory.write<uint32_t>(code, {
        0xc0c20100,             // s_load_dwordx8 s[4:11], s[0:1], 0
        0xbf8c007f,             // s_waitcnt lgkmcnt(0)
        0xe0002000, 0x80010100, // buffer_load_format_x v1, v0, s[4:7], 0 idxen
        0xe0302000, 0x80020200, // buffer_load_dword v2, v0, s[8:11], 0 idxen
        0xbf8c0f70,             // s_waitcnt vmcnt(0)
        0x3e040202,             // v_mac_f32 v2, s2, v1
        0xe0702000, 0x80020200, // buffer_store_dword v2, v0, s[8:11], 0 idxen
        0xbf810000,             // s_endpgm
    });
    memory.write<float>(y, {0, 0, 0, 0});
    memory.write<float>(x, {1, 2, 3, 4, 5, 6, 7, 8});
    memory.write<uint8_t>(x + 32, {9, 8, 7, 6});

    auto add = [&](float a, uint32_t address, uint32_t stride, uint32_t format) {
        memory.write<uint32_t>(table, {address, stride << 16, 4, format, y, 4 << 16, 4, floats});
        emulator.dispatch({code, {4, 1, 1}, {table, 0, std::bit_cast<uint32_t>(a)}}, 1);
    };
    add(1, x, 4, floats);
    add(10, x + 16, 4, floats);           // Another address and constant: the same variant.
    add(100, x + 32, 1, bytes_as_floats); // Another format: a new one.

    std::array<uint32_t, 4> result{};
    memory(y, result);
    return std::bit_cast<std::array<float, 4>>(result);
}

int main(int count, char** arguments) try {
    if (count != 2) throw std::runtime_error("usage: emulator CACHE_FOLDER");
    Emulator emulator(arguments[1]);
    // After an upgrade of wavelift, this fills the cache again while the game runs.
    std::jthread rebuild([&](std::stop_token stop) {
        emulator.cache().rebuild([&](size_t, size_t) { return !stop.stop_requested(); });
    });

    for (float value : play(emulator)) std::cout << value << ' ';
    const auto work = emulator.cache().statistics();
    std::cout << "after " << work.lifts << " lifts and " << work.compiles << " compiles\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
