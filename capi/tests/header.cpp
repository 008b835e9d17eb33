// Uses the parts of wavelift.hpp that the example does not. Usage: header CACHE_FOLDER

#include <algorithm>
#include <cassert>

#include <wavelift.hpp>

int main(int, char** arguments) {
    const uint32_t code[] = {
        0x7e0c0500, 0x8f068506, // v_readfirstlane_b32 s6, v0; s_lshl_b32 s6, s6, 5
        0xf40c0302, 0x0c000000, // s_load_dwordx8 s[12:19], s[4:5], s6
        0xf0000108, 0x00030100, // image_load v1, v[0:1], s[12:19] dmask:1 dim:2D
        0xe0701000, 0x80000100, // buffer_store_dword v1, v0, s[0:3], 0 offen
        0xbf810000,             // s_endpgm
    };
    const uint32_t user_data[] = {0x4000, 0, 256, 0x31016fac, 0x1000, 0};
    // Element n of the table is an image at 0x1000 + 32 * n, times 256.
    const auto memory = [](uint64_t address, std::span<uint32_t> words) {
        const uint32_t image[8] = {uint32_t(address), 56 << 20, 0, 0x90000fac};
        std::copy_n(image, words.size(), words.begin());
        return true;
    };
    auto program = wavelift::program(WAVELIFT_ISA_RDNA2, WAVELIFT_STAGE_COMPUTE, code, 0x10000);
    program.user_data_count = 6;
    program.threads[0] = 64;

    const wavelift::Cache cache(arguments[1], 1 << 20);
    const wavelift::Shader shader(program, memory, cache);
    wavelift::Draw draw;
    wavelift::Directory directory(3);
    wavelift::check(shader.resolve(user_data, memory, draw));
    directory.update(shader, draw, memory, [](const auto& it) { return it.address != 0x102000; });
    assert(directory.images(0).size() == 2 && directory.images(0)[1].address == 0x104000);

    const auto modules = shader.compile(draw.key(), wavelift::options());
    std::vector<wavelift::Modules> stored;
    cache.list([&](wavelift::Modules found) {
        stored.push_back(std::move(found));
        return true;
    });
    assert(stored.size() == 1);
    assert(std::ranges::equal(wavelift::spirv(stored[0][0]), wavelift::spirv(modules[0])));
    const wavelift::Shader named(
        program, memory, WaveliftDebugging{.size = sizeof(WaveliftDebugging), .names = true});
    assert(named.compile(draw.key(), wavelift::options())[0].spirv_count > modules[0].spirv_count);
    const auto request = wavelift::capture(program, user_data, memory, wavelift::options());
    assert(request.find("rdna2") != request.npos);

    try {
        wavelift::Reflection(WaveliftBlob{code, sizeof code});
        return 1;
    } catch (const wavelift::Error& error) {
        assert(error.status == WAVELIFT_STATUS_INVALID);
    }
}
