// Uses each part of the C API from C. Usage: api CACHE_FOLDER DXBC_FOLDER

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <wavelift.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#define SIZED(type, name) type name = {.size = sizeof(type)}
#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == WAVELIFT_STATUS_OK)
#define REFUSED(call, status, text) \
    EXPECT((call) == WAVELIFT_STATUS_##status && strstr(wavelift_last_error()->message, text))

static void expect(bool holds, const char *text, int line) {
    if (holds) return;
    const WaveliftError *error = wavelift_last_error();
    fprintf(stderr, "api.c:%d: %s\nlast error: %s\n", line, text, error ? error->message : "none");
    exit(1);
}

#define END 0xbf810000u
#define EXPORT_POSITION 0xf80008cfu, 0
#define EXPORT_PARAMETER 0xf800020fu, 0
#define STORE 0xe0701000u, 0x80000100u // buffer_store_dword v1, v0, s[0:3], 0 offen
#define PROGRAM(name, isa, stage, ...) \
    static const uint32_t name##_code[] = {__VA_ARGS__}; \
    SIZED(WaveliftProgram, name); \
    OK(wavelift_program_init(&name, WAVELIFT_ISA_##isa, WAVELIFT_STAGE_##stage)); \
    name.code.words = name##_code; \
    name.code.count = COUNT(name##_code)

// Guest memory is 64 words at 0x1000.
static bool read_guest(void *context, uint64_t address, uint32_t *words, size_t count) {
    if (address < 0x1000 || address + 4 * count > 0x1100) return false;
    memcpy(words, (char *)context + (address - 0x1000), 4 * count);
    return true;
}

static WaveliftModules *compile(const WaveliftCache *cache, const WaveliftProgram *program,
                                const WaveliftPipeline *pipeline) {
    WaveliftShader *shader;
    WaveliftModules *modules;
    SIZED(WaveliftOptions, options);
    OK(wavelift_options_init(&options, false));
    options.pipeline = pipeline;
    OK(wavelift_lift(cache, program, NULL, NULL, &shader));
    OK(wavelift_compile(shader, NULL, 0, &options, &modules));
    EXPECT(modules->modules[0]->spirv[0] == 0x07230203);
    EXPECT(modules->modules[0]->shader_hash == wavelift_shader_hash(shader));
    wavelift_shader_free(shader);
    return modules;
}

// The Vulkan stages that a program compiles to.
static uint32_t stages(const WaveliftProgram *program, const WaveliftPipeline *pipeline) {
    WaveliftModules *modules = compile(NULL, program, pipeline);
    uint32_t found = 0;
    for (size_t at = 0; at < modules->count; at++) found |= modules->modules[at]->vulkan_stage;
    wavelift_modules_free(modules);
    return found;
}

static const WaveliftBinding *binding_of(const WaveliftModule *module, WaveliftBindingKind kind) {
    for (size_t at = 0; at < module->binding_count; at++)
        if (module->bindings[at]->kind == kind) return module->bindings[at];
    expect(false, "a binding is missing", __LINE__);
    return NULL;
}

static void refusals_name_their_cause(void) {
    WaveliftShader *shader = (WaveliftShader *)1;
    PROGRAM(program, RDNA2, COMPUTE, 0xbf800000, 0xffffffff);
    EXPECT(wavelift_last_error() == NULL);
    REFUSED(wavelift_lift(NULL, &program, NULL, NULL, &shader), INVALID, "at 0x4");
    EXPECT(shader == NULL && wavelift_last_error()->offset == 4);

    REFUSED(wavelift_lift(NULL, NULL, NULL, NULL, &shader), INVALID, "`program` is NULL");
    REFUSED(wavelift_lift(NULL, &program, NULL, NULL, NULL), INVALID, "`shader` is NULL");
    program.isa = 77;
    REFUSED(wavelift_lift(NULL, &program, NULL, NULL, &shader), INVALID, "`isa` is 77");
    program.size = 0;
    REFUSED(wavelift_lift(NULL, &program, NULL, NULL, &shader), INVALID, "sizeof");
    SIZED(WaveliftTarget, target);
    REFUSED(wavelift_target_init(&target, "voodoo"), INVALID, "lavapipe");
    wavelift_shader_free(NULL);
}

static void a_later_header_works_until_it_uses_a_new_field(void) {
    struct { WaveliftOptions known; uint64_t later; } options = {{.size = sizeof options}, 5};
    WaveliftModules *modules;
    OK(wavelift_options_init(&options.known, false));
    EXPECT(options.later == 0 && options.known.size == sizeof options);
    OK(wavelift_dxbc_compile(NULL, NULL, 0, &options.known, &modules));
    wavelift_modules_free(modules);
    options.later = 1;
    REFUSED(wavelift_dxbc_compile(NULL, NULL, 0, &options.known, &modules), INVALID, "this release");
}

static void a_draw_gives_buffers_and_constants(void) {
    // s_load_dwordx4 s[0:3], s[0:1], 0
    PROGRAM(program, RDNA2, COMPUTE, 0xf4080000, 0xfa000000, STORE, END);
    program.user_data_count = 2;
    uint32_t memory[64] = {0x4010, 0, 256, 0x31016fac, 0xbf800000, END}, user_data[] = {0x1000, 0};
    WaveliftShader *shader;
    WaveliftModules *modules;
    WaveliftDraw *draw = wavelift_draw_new();
    SIZED(WaveliftDrawInfo, info);
    SIZED(WaveliftBuffer, buffer);
    OK(wavelift_lift(NULL, &program, NULL, NULL, &shader));
    REFUSED(wavelift_resolve(shader, user_data, 2, NULL, NULL, draw), UNREADABLE, "0x1000");
    OK(wavelift_resolve(shader, user_data, 2, read_guest, memory, draw));
    OK(wavelift_draw_info(draw, &info));
    OK(wavelift_compile(shader, info.key, info.key_count, NULL, &modules));

    const WaveliftModule *module = modules->modules[0];
    const WaveliftBinding *binding = binding_of(module, WAVELIFT_BINDING_KIND_BUFFER);
    EXPECT(info.buffer_count == 1 && binding->written && binding->descriptor_type == 7);
    OK(wavelift_draw_truncate_buffer(draw, binding->index, 128));
    OK(wavelift_draw_buffer(draw, module, binding->index, &buffer));
    EXPECT(buffer.bytes.start == 0x4010 && buffer.bytes.end == 0x4090);
    EXPECT(buffer.range.start == 0x4000 && buffer.words[2] == 256);
    REFUSED(wavelift_draw_buffer(draw, module, 1, &buffer), INVALID, "no buffer 1");

    uint32_t constants[2];
    EXPECT(module->constant_count == 2 && module->push_bytes == 8);
    OK(wavelift_draw_constants(draw, module, constants, 2));
    EXPECT(constants[0] + constants[1] == 0x4010 + 128);
    REFUSED(wavelift_draw_constants(draw, module, constants, 1), INVALID, "no room");
    WaveliftRange read;
    EXPECT(wavelift_draw_reads(draw, &read, 1) == 1 && read.start == 0x1000 && read.end == 0x1010);

    char *request;
    OK(wavelift_capture(&program, user_data, 2, read_guest, memory, NULL, &request));
    EXPECT(strstr(request, "31016fac") && !strstr(request, "bf800000"));
    wavelift_text_free(request);

    size_t count;
    uint64_t pages[2];
    SIZED(WaveliftExtent, extent);
    OK(wavelift_measure(WAVELIFT_ISA_RDNA2, 0x1010, read_guest, memory, &extent));
    EXPECT(extent.count == 2 && !extent.uses_address);
    OK(wavelift_page_misses((uint32_t[]){0, 2 << 24 | 3}, 2, pages, &count));
    EXPECT(count == 1 && pages[0] == (3 << 24 | WAVELIFT_PAGE_BYTES | WAVELIFT_PAGE_WRITABLE));
    wavelift_modules_free(modules);
    wavelift_draw_free(draw);
    wavelift_shader_free(shader);
}

static bool supply_none(void *asked, const WaveliftImage *image) {
    *(uint64_t *)asked = image->address;
    return false;
}

static void images_come_in_vulkan_s_terms(void) {
    // image_sample_lz v1, v[0:1], s[4:11], s[12:15] dmask:1
    PROGRAM(program, GCN2, COMPUTE, 0xf09c0100, 0x00610100, STORE, END);
    program.user_data_count = 16;
    const uint32_t user_data[] = {
        0x4000, 0, 256, 0x27fac,                             // A V#.
        0x80, 10 << 20, 3 << 14 | 7, 0x90000f2e, 0, 0, 0, 0, // 8 by 4 texels of 8_8_8_8, as ZYXW.
        2, 0, 1 << 20, 2u << 30,                             // Clamped in x, linear, white.
    };
    WaveliftShader *shader;
    WaveliftModules *modules;
    WaveliftDraw *draw = wavelift_draw_new();
    SIZED(WaveliftDrawInfo, info);
    SIZED(WaveliftImage, image);
    SIZED(WaveliftImageView, view);
    SIZED(WaveliftSampler, sampler);
    OK(wavelift_lift(NULL, &program, NULL, NULL, &shader));
    OK(wavelift_resolve(shader, user_data, 16, NULL, NULL, draw));
    OK(wavelift_draw_info(draw, &info));
    OK(wavelift_compile(shader, info.key, info.key_count, NULL, &modules));

    const WaveliftModule *module = modules->modules[0];
    const WaveliftBinding *binding = binding_of(module, WAVELIFT_BINDING_KIND_IMAGE);
    EXPECT(binding->source == WAVELIFT_SOURCE_DRAW && binding->descriptor_type == 2);
    OK(wavelift_draw_image(draw, binding->index, &image));
    EXPECT(image.address == 0x8000 && image.extent[0] == 8 && image.extent[1] == 4);
    OK(wavelift_image_view(module, binding->number, &image, &view));
    EXPECT(view.format == 37 && view.view_type == 1 && view.swizzle[0] == 5);
    binding = binding_of(module, WAVELIFT_BINDING_KIND_SAMPLER);
    OK(wavelift_draw_sampler(draw, binding->index, &sampler));
    EXPECT(sampler.address_modes[0] == 2 && sampler.mag_filter == 1 && sampler.border_color == 4);

    uint64_t asked = 0;
    OK(wavelift_draw_retain_images(draw, shader, supply_none, &asked));
    OK(wavelift_draw_info(draw, &info));
    EXPECT(asked == 0x8000 && memcmp(info.key, modules->key, 4 * info.key_count) != 0);
    wavelift_modules_free(modules);
    wavelift_draw_free(draw);
    wavelift_shader_free(shader);
}

static void a_directory_learns_from_misses(void) {
    PROGRAM(program, RDNA2, COMPUTE,
            0x7e0c0500, 0x8f068506, // v_readfirstlane_b32 s6, v0; s_lshl_b32 s6, s6, 5
            0xf40c0302, 0x0c000000, // s_load_dwordx8 s[12:19], s[4:5], s6
            0xf0000108, 0x00030100, // image_load v1, v[0:1], s[12:19] dmask:1 dim:2D
            STORE, END);
    program.user_data_count = 6;
    program.threads[0] = 64;
    uint32_t memory[64] = {0x80, 56 << 20, 0, 0x90000fac, [8] = 0x90, 56 << 20, 0, 0x90000fac};
    const uint32_t user_data[] = {0x4000, 0, 256, 0x31016fac, 0x1000, 0}, *words;
    WaveliftShader *shader;
    WaveliftModules *modules;
    WaveliftDraw *draw = wavelift_draw_new();
    WaveliftDirectory *directory = wavelift_directory_new(1);
    SIZED(WaveliftDrawInfo, info);
    SIZED(WaveliftImage, image);
    bool any_new;
    size_t count;
    OK(wavelift_lift(NULL, &program, NULL, NULL, &shader));
    OK(wavelift_resolve(shader, user_data, 6, read_guest, memory, draw));
    OK(wavelift_directory_add_misses(directory, (uint32_t[9]){1, 1}, 9, &any_new));
    OK(wavelift_directory_update(directory, shader, draw, read_guest, NULL, memory));
    OK(wavelift_directory_words(directory, &words, &count));
    OK(wavelift_draw_info(draw, &info));
    OK(wavelift_compile(shader, info.key, info.key_count, NULL, &modules));

    const WaveliftBinding *binding = binding_of(modules->modules[0], WAVELIFT_BINDING_KIND_IMAGE);
    EXPECT(info.needs_directory && any_new && count > 2 && words[0] == 2);
    EXPECT(binding->source == WAVELIFT_SOURCE_DIRECTORY && binding->count == 0);
    EXPECT(wavelift_directory_image_count(directory, binding->index) == 2);
    OK(wavelift_directory_image(directory, binding->index, 1, &image));
    EXPECT(image.address == 0x9000);
    wavelift_modules_free(modules);
    wavelift_directory_free(directory);
    wavelift_draw_free(draw);
    wavelift_shader_free(shader);
}

static void a_pixel_shader_follows_its_pipeline(void) {
    PROGRAM(vertex, GCN2, VERTEX, EXPORT_POSITION, EXPORT_PARAMETER, END);
    // s_mov_b32 m0, s0; v_interp_mov_f32 v0, p0, attr0.x; exp mrt0 v0, v0, v0, v0 done vm
    PROGRAM(pixel, GCN2, PIXEL, 0xbefc0300, 0xc8020002, 0xf800180f, 0, END);
    pixel.input_ena = pixel.input_addr = 2;
    SIZED(WaveliftPipeline, pipeline);
    OK(wavelift_pipeline_init(&pipeline));
    WaveliftModules *first = compile(NULL, &vertex, &pipeline);
    pipeline.previous = first->modules[0];
    pipeline.input_cntl[0] = 0x400;
    pipeline.targets[0].location = 3;
    pipeline.targets[0].numeric_class = WAVELIFT_CLASS_UINT;
    WaveliftModules *second = compile(NULL, &pixel, &pipeline);

    const WaveliftModule *module = second->modules[0];
    EXPECT(first->modules[0]->outputs[0]->built_in == WAVELIFT_BUILT_IN_POSITION);
    EXPECT(module->stage == WAVELIFT_STAGE_PIXEL && module->output_count == 1);
    EXPECT(module->outputs[0]->location == 3);
    EXPECT(module->outputs[0]->numeric_class == WAVELIFT_CLASS_UINT);
    wavelift_modules_free(first);
    wavelift_modules_free(second);

    // s_swappc_b64 s[0:1], s[0:1]
    PROGRAM(caller, GCN2, VERTEX, 0xbe802100, END);
    OK(wavelift_find_fetch_shader(&caller, (uint32_t[]){0x1040, 0}, 2, &caller.fetch_shader));
    EXPECT(caller.fetch_shader == 0x1040);
}

static void every_stage_compiles(void) {
    SIZED(WaveliftPipeline, pipeline);
    OK(wavelift_pipeline_init(&pipeline));
    PROGRAM(program, GCN2, DOMAIN, EXPORT_POSITION, END);
    EXPECT(stages(&program, &pipeline) == 0x4);
    program.stage = WAVELIFT_STAGE_VERTEX;
    EXPECT(stages(&program, &pipeline) == 0x1);

    PROGRAM(idle, GCN2, LOCAL, END);
    EXPECT(stages(&idle, &pipeline) == 0x1);
    idle.stage = WAVELIFT_STAGE_EXPORT;
    EXPECT(stages(&idle, &pipeline) == 0x1);
    idle.stage = WAVELIFT_STAGE_HULL;
    idle.input_points = idle.output_points = 3;
    WaveliftModules *modules = compile(NULL, &idle, &pipeline);
    EXPECT(modules->modules[0]->vulkan_stage == 0x2 && modules->modules[0]->patch_points == 3);
    wavelift_modules_free(modules);

    // s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
    PROGRAM(geometry, GCN2, GEOMETRY, 0xbf900022, END);
    geometry.copy = (WaveliftCode){program.code.words, program.code.count, 0x20000};
    geometry.max_vertices = 1;
    geometry.output = WAVELIFT_PRIMITIVE_POINTS;
    EXPECT(stages(&geometry, &pipeline) == 0x8);

    // s_sendmsg sendmsg(MSG_GS_ALLOC_REQ); exp prim v0, off, off, off done
    PROGRAM(ngg, RDNA2, MESH, 0xbf900009, 0xf8000941, 0, EXPORT_POSITION, END);
    ngg.user_data_base = 8;
    ngg.group_vertices = 30;
    ngg.group_primitives = 10;
    modules = compile(NULL, &ngg, &pipeline);
    uint32_t groups[3];
    OK(wavelift_mesh_groups(modules->modules[0], 3 * 25, 2, groups));
    EXPECT(groups[0] == 3 && groups[1] == 2 && modules->modules[0]->primitives_per_group == 10);
    EXPECT(modules->modules[0]->features >> WAVELIFT_FEATURE_MESH_SHADER & 1);
    EXPECT(strcmp(wavelift_feature_name(WAVELIFT_FEATURE_MESH_SHADER), "meshShader") == 0);
    wavelift_modules_free(modules);
}

static WaveliftBlob load(const char *folder, const char *name, uint32_t words[1024]) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.dxbc", folder, name);
    FILE *file = fopen(path, "rb");
    EXPECT(file != NULL);
    const WaveliftBlob blob = {words, fread(words, 1, 4096, file)};
    fclose(file);
    return blob;
}

static void direct3d_shaders_link_and_reflect(const char *folder) {
    static uint32_t files[3][1024];
    const WaveliftBlob shaders[] = {load(folder, "reordered.ps_5_0", files[0]),
                                    load(folder, "cover.vs_5_0", files[1])};
    const WaveliftPlacement placement = {
        .size = sizeof placement, .at = {WAVELIFT_REGISTER_KIND_CONSTANT_BUFFER}, .set = 5,
        .number = 6, .stage = WAVELIFT_STAGE_PIXEL, .one_stage = true};
    const WaveliftStreamOutput captured[] = {
        {.size = sizeof *captured, .semantic = "COLOR", .stride = 20, .components = 3},
        {.size = sizeof *captured, .semantic = "NUMBERS", .offset = 12, .stride = 20, .components = 2}};
    SIZED(WaveliftDxbcSettings, settings);
    SIZED(WaveliftOptions, options);
    OK(wavelift_dxbc_settings_init(&settings));
    OK(wavelift_options_init(&options, false));
    settings.placements = &placement, settings.placement_count = 1;
    settings.stream_output = captured, settings.stream_output_count = 2;
    options.direct3d = &settings;
    WaveliftModules *modules;
    OK(wavelift_dxbc_compile(NULL, shaders, 2, &options, &modules));

    const WaveliftModule *vertex = modules->modules[0], *pixel = modules->modules[1];
    EXPECT(pixel->bindings[0]->set == 5 && pixel->bindings[0]->number == 6);
    EXPECT(vertex->bindings[0]->set == 0 && vertex->bindings[0]->descriptor_type == 6);
    EXPECT(strcmp(vertex->inputs[0]->semantic, "COLOR") == 0);
    bool is_noted = false;
    for (size_t at = 0; at < pixel->note_count; at++)
        is_noted |= strstr(pixel->notes[at], "reads zero") != NULL;
    EXPECT(is_noted);
    uint32_t captured_components = 0;
    for (size_t at = 0; at < vertex->output_count; at++)
        if (vertex->outputs[at]->capture_buffer == 0)
            captured_components += vertex->outputs[at]->components;
    EXPECT(captured_components == 5);

    WaveliftReflection *reflection;
    OK(wavelift_dxbc_reflect(shaders[1], &reflection));
    const WaveliftVariable *edge = reflection->resources[0]->variables[2];
    EXPECT(reflection->hash == vertex->shader_hash && reflection->model[0] == 5);
    EXPECT(strcmp(edge->name, "edge") == 0 && edge->offset == 8);
    wavelift_reflection_free(reflection);
    wavelift_modules_free(modules);

    uint32_t link[8];
    const WaveliftBlob classes = load(folder, "classes.ps_5_0", files[2]);
    OK(wavelift_dxbc_link_class(classes, 0, "flats[1]", link));
    EXPECT(link[0] == 1 && link[1] == 1);
    REFUSED(wavelift_dxbc_link_class(classes, 0, "marble", link), INVALID, "marble");
}

static bool mentions(const WaveliftModules *modules, const char *text) {
    const WaveliftModule *module = modules->modules[0];
    for (size_t at = 0; at + strlen(text) <= 4 * module->spirv_count; at++)
        if (memcmp((const char *)module->spirv + at, text, strlen(text)) == 0) return true;
    return false;
}

static void modules_can_print_and_have_names(const char *folder) {
    PROGRAM(program, RDNA2, COMPUTE, STORE, END);
    const WaveliftPrintf print = {.size = sizeof print, .registers = "v0"};
    WaveliftDebugging debugging = {.size = sizeof debugging, .prints = &print, .print_count = 1};
    WaveliftShader *shader;
    WaveliftModules *modules;
    OK(wavelift_debug_lift(&debugging, &program, NULL, NULL, &shader));
    OK(wavelift_compile(shader, NULL, 0, NULL, &modules));
    EXPECT(mentions(modules, "DebugPrintf"));
    wavelift_modules_free(modules);
    wavelift_shader_free(shader);

    static uint32_t file[1024];
    const WaveliftBlob blob = load(folder, "cover.vs_5_0", file);
    debugging.print_count = 0, debugging.names = true;
    OK(wavelift_debug_dxbc_compile(&debugging, &blob, 1, NULL, &modules));
    EXPECT(mentions(modules, "o0.xyzw") && !mentions(modules, "DebugPrintf"));
    wavelift_modules_free(modules);
}

static bool add_length(void *sum, WaveliftModules *modules) {
    *(size_t *)sum += modules->modules[0]->spirv_count;
    wavelift_modules_free(modules);
    return true;
}

static void a_cache_serves_the_second_start(const char *folder) {
    PROGRAM(program, RDNA2, COMPUTE, STORE, END);
    for (uint64_t warm = 0; warm < 2; warm++) {
        WaveliftCache *cache;
        SIZED(WaveliftCacheStatistics, work);
        OK(wavelift_cache_open(folder, 1 << 20, &cache));
        OK(wavelift_cache_rebuild(cache, NULL, NULL));
        WaveliftModules *modules = compile(cache, &program, NULL);
        OK(wavelift_cache_flush(cache));
        OK(wavelift_cache_statistics(cache, &work));
        EXPECT(work.compiles == 1 - warm && work.hits == 2 * warm);

        const WaveliftModule *module = modules->modules[0];
        size_t sum = 0;
        OK(wavelift_cache_list(cache, add_length, &sum));
        OK(wavelift_cache_replace(cache, module->shader_hash, module->stage, module->spirv, 5));
        OK(wavelift_cache_list(cache, add_length, &sum));
        EXPECT(sum == module->spirv_count + 5);
        wavelift_cache_free(cache);
        wavelift_modules_free(modules);
    }
}

int main(int count, char **arguments) {
    EXPECT(count == 3);
    refusals_name_their_cause();
    a_later_header_works_until_it_uses_a_new_field();
    a_draw_gives_buffers_and_constants();
    images_come_in_vulkan_s_terms();
    a_directory_learns_from_misses();
    a_pixel_shader_follows_its_pipeline();
    every_stage_compiles();
    direct3d_shaders_link_and_reflect(arguments[2]);
    modules_can_print_and_have_names(arguments[2]);
    a_cache_serves_the_second_start(arguments[1]);
    printf("the C API of wavelift %s works\n", wavelift_version());
}
