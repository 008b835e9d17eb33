// wavelift for C++20: owners for the objects of wavelift.h, spans, and exceptions.
// The rules of that header hold here too. SPDX-License-Identifier: MIT OR Apache-2.0
#pragma once

#include <array>
#include <concepts>
#include <filesystem>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "wavelift.h"

namespace wavelift {

using Words = std::span<const uint32_t>;

class Error : public std::runtime_error {
public:
    explicit Error(const WaveliftError& error)
        : runtime_error(error.message), status(error.status) {}

    WaveliftStatus status;
};

inline void check(WaveliftStatus status) {
    if (status != WAVELIFT_STATUS_OK) throw Error(*wavelift_last_error());
}

// Guest memory: fills the words from an address, or returns false. It must not throw.
template <class T>
concept Memory = std::predicate<const T&, uint64_t, std::span<uint32_t>>;

namespace detail {

template <class T, auto Free>
class Owner {
public:
    explicit Owner(T* raw = nullptr) : raw_(raw) {}

    // For the calls of wavelift.h.
    T* get() const { return raw_.get(); }

private:
    struct Deleter {
        void operator()(T* raw) const { Free(raw); }
    };
    std::unique_ptr<T, Deleter> raw_;
};

// Gives the struct that `call` fills through its last argument.
template <class T, class Call, class... Args>
T filled(Call call, Args... args) {
    T value{};
    value.size = sizeof(T);
    check(call(args..., &value));
    return value;
}

// The same for a call that takes the struct first.
template <class T, class Call, class... Args>
T started(Call call, Args... args) {
    return filled<T>([&](T* value) { return call(value, args...); });
}

template <class T, class Call, class... Args>
T* made(Call call, Args... args) {
    T* raw = nullptr;
    check(call(args..., &raw));
    return raw;
}

template <class T>
void* context(const T& value) {
    return const_cast<T*>(std::addressof(value));
}

template <class M>
bool read(void* memory, uint64_t address, uint32_t* words, size_t count) noexcept {
    return (*static_cast<const M*>(memory))(address, std::span(words, count));
}

} // namespace detail

inline WaveliftProgram program(WaveliftIsa isa, WaveliftStage stage, Words code, uint64_t address) {
    auto program = detail::started<WaveliftProgram>(wavelift_program_init, isa, stage);
    program.code = {code.data(), code.size(), address};
    return program;
}

inline WaveliftTarget target(const char* name = "desktop") {
    return detail::started<WaveliftTarget>(wavelift_target_init, name);
}

inline WaveliftOptions options(bool fast = false) {
    return detail::started<WaveliftOptions>(wavelift_options_init, fast);
}

inline WaveliftPipeline pipeline() {
    return detail::started<WaveliftPipeline>(wavelift_pipeline_init);
}

inline WaveliftDxbcSettings dxbc_settings() {
    return detail::started<WaveliftDxbcSettings>(wavelift_dxbc_settings_init);
}

template <Memory M>
WaveliftExtent measure(WaveliftIsa isa, uint64_t address, const M& memory) {
    return detail::filled<WaveliftExtent>(wavelift_measure, isa, address, detail::read<M>,
                                          detail::context(memory));
}

inline uint64_t find_fetch_shader(const WaveliftProgram& program, Words user_data) {
    uint64_t address = 0;
    check(wavelift_find_fetch_shader(&program, user_data.data(), user_data.size(), &address));
    return address;
}

// The text of a request file that reproduces a draw's shader.
template <Memory M>
std::string capture(const WaveliftProgram& program, Words user_data, const M& memory,
                    const WaveliftOptions& options) {
    const detail::Owner<char, wavelift_text_free> text(
        detail::made<char>(wavelift_capture, &program, user_data.data(), user_data.size(),
                           detail::read<M>, detail::context(memory), &options));
    return text.get();
}

inline auto spirv(const WaveliftModule& it) { return Words(it.spirv, it.spirv_count); }
inline auto bindings(const WaveliftModule& it) { return std::span(it.bindings, it.binding_count); }
inline auto inputs(const WaveliftModule& it) { return std::span(it.inputs, it.input_count); }
inline auto outputs(const WaveliftModule& it) { return std::span(it.outputs, it.output_count); }
inline auto attributes(const WaveliftModule& it) {
    return std::span(it.attributes, it.attribute_count);
}
inline auto notes(const WaveliftModule& it) { return std::span(it.notes, it.note_count); }

inline std::array<uint32_t, 3> mesh_groups(const WaveliftModule& module, uint32_t vertices,
                                           uint32_t instances) {
    std::array<uint32_t, 3> groups{};
    check(wavelift_mesh_groups(&module, vertices, instances, groups.data()));
    return groups;
}

inline WaveliftImageView image_view(const WaveliftModule& module, uint32_t binding,
                                    const WaveliftImage& image) {
    return detail::filled<WaveliftImageView>(wavelift_image_view, &module, binding, &image);
}

// The modules of one variant, in pipeline order.
class Modules : public detail::Owner<WaveliftModules, wavelift_modules_free> {
public:
    using Owner::Owner;

    size_t size() const { return get()->count; }
    const WaveliftModule& operator[](size_t index) const { return *get()->modules[index]; }
    Words key() const { return {get()->key, get()->key_count}; }
};

// By default it is no cache, and stores nothing.
class Cache : public detail::Owner<WaveliftCache, wavelift_cache_free> {
public:
    Cache() = default;
    Cache(const std::filesystem::path& folder, uint64_t max_bytes)
        : Owner(detail::made<WaveliftCache>(
              wavelift_cache_open, reinterpret_cast<const char*>(folder.u8string().c_str()),
              max_bytes)) {}

    void flush() const { check(wavelift_cache_flush(get())); }

    WaveliftCacheStatistics statistics() const {
        return detail::filled<WaveliftCacheStatistics>(wavelift_cache_statistics, get());
    }

    // Without words, it gives the module's own back.
    void replace(uint64_t hash, WaveliftStage stage, Words spirv) const {
        check(wavelift_cache_replace(get(), hash, stage, spirv.empty() ? nullptr : spirv.data(),
                                     spirv.size()));
    }

    // `visit` says whether to go on. It must not throw.
    template <std::predicate<Modules> F>
    void list(F visit) const {
        auto call = [](void* visit, WaveliftModules* modules) noexcept -> bool {
            return (*static_cast<F*>(visit))(Modules(modules));
        };
        check(wavelift_cache_list(get(), call, &visit));
    }

    // `progress` takes how many are done and how many there are. It must not throw.
    template <std::predicate<size_t, size_t> F>
    void rebuild(F progress) const {
        auto call = [](void* progress, size_t done, size_t total) noexcept -> bool {
            return (*static_cast<F*>(progress))(done, total);
        };
        check(wavelift_cache_rebuild(get(), call, &progress));
    }
};

class Draw : public detail::Owner<WaveliftDraw, wavelift_draw_free> {
public:
    Draw() : Owner(wavelift_draw_new()) {}

    WaveliftDrawInfo info() const {
        return detail::filled<WaveliftDrawInfo>(wavelift_draw_info, get());
    }

    Words key() const {
        const auto found = info();
        return {found.key, found.key_count};
    }

    WaveliftBuffer buffer(const WaveliftModule& module, uint32_t index) const {
        return detail::filled<WaveliftBuffer>(wavelift_draw_buffer, get(), &module, index);
    }

    WaveliftImage image(uint32_t index) const {
        return detail::filled<WaveliftImage>(wavelift_draw_image, get(), index);
    }

    WaveliftSampler sampler(uint32_t index) const {
        return detail::filled<WaveliftSampler>(wavelift_draw_sampler, get(), index);
    }

    void constants(const WaveliftModule& module, std::span<uint32_t> words) const {
        check(wavelift_draw_constants(get(), &module, words.data(), words.size()));
    }

    void truncate_buffer(uint32_t index, uint64_t bytes) {
        check(wavelift_draw_truncate_buffer(get(), index, bytes));
    }
};

class Shader : public detail::Owner<WaveliftShader, wavelift_shader_free> {
public:
    template <Memory M>
    Shader(const WaveliftProgram& program, const M& memory, const Cache& cache = {})
        : Owner(detail::made<WaveliftShader>(wavelift_lift, cache.get(), &program, detail::read<M>,
                                             detail::context(memory))) {}

    template <Memory M>
    Shader(const WaveliftProgram& program, const M& memory, const WaveliftDebugging& debugging)
        : Owner(detail::made<WaveliftShader>(wavelift_debug_lift, &debugging, &program,
                                             detail::read<M>, detail::context(memory))) {}

    uint64_t hash() const { return wavelift_shader_hash(get()); }

    // Games cause UNREADABLE and GUARD_FAILED in the course of things, so this does not throw.
    template <Memory M>
    [[nodiscard]] WaveliftStatus resolve(Words user_data, const M& memory, Draw& draw) const {
        return wavelift_resolve(get(), user_data.data(), user_data.size(), detail::read<M>,
                                detail::context(memory), draw.get());
    }

    // For a shader that comes without its descriptors.
    Modules compile(const WaveliftOptions& options) const {
        return Modules(detail::made<WaveliftModules>(wavelift_compile, get(), nullptr, 0, &options));
    }

    Modules compile(Words key, const WaveliftOptions& options) const {
        if (key.empty()) throw std::invalid_argument("the key is not that of a resolved draw");
        return Modules(detail::made<WaveliftModules>(wavelift_compile, get(), key.data(),
                                                     key.size(), &options));
    }
};

class Directory : public detail::Owner<WaveliftDirectory, wavelift_directory_free> {
public:
    explicit Directory(uint32_t read_ahead = 0) : Owner(wavelift_directory_new(read_ahead)) {}

    // `supply` says whether the host can bind an image. It must not throw.
    template <Memory M, std::predicate<const WaveliftImage&> F>
    void update(const Shader& shader, Draw& draw, const M& memory, F supply) {
        struct Host {
            const M& memory;
            F& supply;
            bool operator()(uint64_t at, std::span<uint32_t> out) const { return memory(at, out); }
        } host{memory, supply};
        auto ask = [](void* host, const WaveliftImage* image) noexcept -> bool {
            return static_cast<Host*>(host)->supply(*image);
        };
        check(wavelift_directory_update(get(), shader.get(), draw.get(), detail::read<Host>, ask,
                                        &host));
    }

    bool add_misses(Words buffer) {
        bool any_new = false;
        check(wavelift_directory_add_misses(get(), buffer.data(), buffer.size(), &any_new));
        return any_new;
    }

    Words words() const {
        const uint32_t* words = nullptr;
        size_t count = 0;
        check(wavelift_directory_words(get(), &words, &count));
        return {words, count};
    }

    std::vector<WaveliftImage> images(uint32_t list) const {
        return all<WaveliftImage>(wavelift_directory_image_count, wavelift_directory_image, list);
    }

    std::vector<WaveliftSampler> samplers(uint32_t list) const {
        return all<WaveliftSampler>(wavelift_directory_sampler_count, wavelift_directory_sampler,
                                    list);
    }

private:
    template <class T, class Count, class Element>
    std::vector<T> all(Count count, Element element, uint32_t list) const {
        std::vector<T> found(count(get(), list));
        for (uint32_t index = 0; index < found.size(); ++index)
            found[index] = detail::filled<T>(element, get(), list, index);
        return found;
    }
};

inline Modules compile_dxbc(std::span<const WaveliftBlob> shaders, const WaveliftOptions& options,
                            const Cache& cache = {}) {
    return Modules(detail::made<WaveliftModules>(wavelift_dxbc_compile, cache.get(), shaders.data(),
                                                 shaders.size(), &options));
}

class Reflection : public detail::Owner<WaveliftReflection, wavelift_reflection_free> {
public:
    explicit Reflection(WaveliftBlob shader)
        : Owner(detail::made<WaveliftReflection>(wavelift_dxbc_reflect, shader)) {}

    auto resources() const { return std::span(get()->resources, get()->resource_count); }
};

} // namespace wavelift
