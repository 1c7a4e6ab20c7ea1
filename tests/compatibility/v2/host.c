/* A program against the C API of the second release. bindings/c/test.sh runs it. */
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <svc.h>

static const char *const SOURCE =
    "#include <stdio.h>\n#include <stdlib.h>\n#include \"step.h\"\n"
    "int measure(const char *, char *); int count = START;\n"
    "double mix(int i, long l, float f, double d) { char c[2]; int n = measure(\"four\", c); return i + l + f + d + n + c[0]; }\n"
    "void spin(void) { for (;;) count += STEP; }\n"
    "void quit(int status) { exit(status); }\n"
    "int divide(int by) { int unused; return 1 / by; }\n"
    "int main(int argc, char **argv) { printf(\"%s %c %d\", argv[1], getchar(), !!fopen(\"host.c\", \"r\")); return 3; }\n";

static const char *measure(void *data, svc_memory *memory, const svc_value *arguments, svc_value *result) {
    result->as.i32 = (int32_t)strlen(svc_memory_string(memory, arguments[0].as.i64));
    *(char *)svc_memory_write(memory, arguments[1].as.i64, 1) = *(char *)data;
    return NULL;
}

static int kind_of(svc_error *error) {
    int kind = svc_error_kind(error);
    assert(*svc_error_message(error));
    svc_error_free(error);
    return kind;
}

static svc_module *compile(void) {
    static const char *const exports[] = {"mix", "spin", "quit", "divide", "count"};
    svc_compiler *compiler = svc_compiler_new();
    svc_module *compiled, *loaded;
    size_t size;
    svc_compiler_add_source(compiler, "guest.c", SOURCE);
    svc_compiler_add_flag(compiler, "-DSTART=5");
    svc_compiler_add_flag(compiler, "-Wall");
    svc_compiler_import(compiler, "measure");
    for (int i = 0; i < 5; i++)
        svc_compiler_export(compiler, exports[i]);
    assert(kind_of(svc_compile(compiler, &compiled)) == SVC_ERROR_COMPILE);
    svc_compiler_add_header(compiler, "step.h", "#define STEP 0");
    assert(!svc_compile(compiler, &compiled) && strstr(svc_module_warnings(compiled), "unused"));
    const void *bytes = svc_module_bytes(compiled, &size);
    assert(!svc_module_load(bytes, size, &loaded));
    svc_module_free(compiled);
    svc_compiler_free(compiler);
    return loaded;
}

int main(void) {
    svc_module *module = compile();
    svc_config *config = svc_config_new();
    svc_instance *guest;
    char filler = 10;
    assert(!svc_config_define(config, "measure", "i(ll)", measure, &filler));
    svc_config_set_fuel(config, 1000000);
    svc_config_set_memory(config, 64 << 20);
    svc_config_add_argument(config, "guest");
    svc_config_add_argument(config, "word");
    svc_config_set_input(config, "x", 1);
    svc_config_add_folder(config, ".", 1);
    assert(!svc_instance_new(module, config, &guest));

    svc_value numbers[] = {{SVC_I32, {.i32 = 1}}, {SVC_I64, {.i64 = 2}}, {SVC_F32, {.f32 = 0.5f}}, {SVC_F64, {.f64 = 0.25}}};
    svc_value zero = {SVC_I32, {.i32 = 0}}, result;
    assert(!svc_call(guest, "mix", numbers, 4, &result) && result.type == SVC_F64 && result.as.f64 == 17.75);
    assert(kind_of(svc_call(guest, "absent", NULL, 0, NULL)) == SVC_ERROR_USAGE);
    assert(kind_of(svc_call(guest, "divide", &zero, 1, NULL)) == SVC_ERROR_TRAP);
    assert(kind_of(svc_call(guest, "spin", NULL, 0, NULL)) == SVC_ERROR_FUEL);

    uint64_t address;
    assert(!svc_global(guest, "count", &address));
    assert(*(const int32_t *)svc_memory_read(svc_instance_memory(guest), address, 4) == 5);
    assert(!svc_allocate(guest, 16, &address) && !svc_deallocate(guest, address));
    int status;
    assert(!svc_run(guest, &status) && status == 3 && !strcmp(svc_take_output(guest, 1, NULL), "word x 1"));
    svc_instance_free(guest);

    svc_config_use_jit(config);
    svc_config_inherit(config);
    svc_config_set_fuel(config, (uint64_t)1 << 60);
    svc_config_set_timeout(config, 200);
    assert(!svc_instance_new(module, config, &guest));
    assert(kind_of(svc_call(guest, "spin", NULL, 0, NULL)) == SVC_ERROR_TIMEOUT);
    svc_error *ending = svc_call(guest, "quit", numbers, 1, NULL);
    assert(svc_error_status(ending) == 1 && kind_of(ending) == SVC_ERROR_EXIT);
    svc_instance_free(guest);
    svc_config_free(config);
    svc_module_free(module);
}
