/* Uses each function of svc.h. `test.sh` builds it against the installed libraries. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <svc.h>

static svc_instance *guest;

static void succeeds(svc_error *error) {
    if (!error) return;
    fprintf(stderr, "%s\n", svc_error_message(error));
    exit(1);
}

static void fails(svc_error *error, int kind, const char *part) {
    assert(error);
    if (svc_error_kind(error) != kind || !strstr(svc_error_message(error), part)) succeeds(error);
    svc_error_free(error);
}

static svc_value number(int value) { return (svc_value){SVC_I32, {.i32 = value}}; }

static const char *measure(void *calls, svc_memory *memory, const svc_value *arguments, svc_value *result) {
    const char *text = svc_memory_string(memory, arguments[0].as.i64);
    ++*(int *)calls;
    fails(svc_call(guest, "divide", NULL, 0, NULL), SVC_ERROR_USAGE, "its own instance");
    assert(!svc_instance_memory(guest));
    if (!text) return "that is no string";
    result->as.f64 = strlen(text) * arguments[1].as.f32;
    return NULL;
}

static svc_module *plugin(void) {
    static const char *const exports[] = {"weigh", "divide", "spin", "leave", "total"};
    svc_compiler *compiler = svc_compiler_new();
    svc_module *compiled, *loaded;
    size_t size;
    svc_compiler_add_header(compiler, "host.h", "double measure(const char *, float);");
    svc_compiler_add_source(compiler, "plugin.c",
        "#include <stdlib.h>\n#include \"host.h\"\n#warning careful\nint total = TOTAL;\n"
        "double weigh(const char *text) { return measure(text, 0.5f); }\n"
        "int divide(int by) { return total / by; }\n"
        "void spin(void) { for (volatile int i = 0;; i = !i) {} }\n"
        "void leave(void) { exit(7); }");
    svc_compiler_add_flag(compiler, "-DTOTAL=12");
    svc_compiler_import(compiler, "measure");
    for (int i = 0; i < 5; i++) svc_compiler_export(compiler, exports[i]);
    succeeds(svc_compile(compiler, &compiled));
    assert(strstr(svc_module_warnings(compiled), "careful"));
    const void *bytes = svc_module_bytes(compiled, &size);
    fails(svc_module_load(bytes, size / 2, &loaded), SVC_ERROR_USAGE, "truncated");
    succeeds(svc_module_load(bytes, size, &loaded));

    svc_compiler_add_source(compiler, "bad.c", "int x = y;");
    fails(svc_compile(compiler, &compiled), SVC_ERROR_COMPILE, "bad.c:1");
    svc_module_free(compiled);
    svc_compiler_free(compiler);
    return loaded;
}

static void test_calls(void) {
    svc_module *module = plugin();
    svc_config *config = svc_config_new();
    svc_value value = number(4);
    uint64_t address;
    int calls = 0;
    fails(svc_instance_new(module, config, &guest), SVC_ERROR_USAGE, "imports `measure`");
    fails(svc_config_define(config, "measure", "d(lv)", measure, &calls), SVC_ERROR_USAGE, "no signature");
    succeeds(svc_config_define(config, "measure", "d(lf)", measure, &calls));
    svc_config_set_fuel(config, 100000);
    svc_config_set_memory(config, 1 << 20);
    succeeds(svc_instance_new(module, config, &guest));

    fails(svc_call(guest, "spin", NULL, 0, NULL), SVC_ERROR_FUEL, "out of fuel");
    succeeds(svc_global(guest, "total", &address));
    memcpy(svc_memory_write(svc_instance_memory(guest), address, 4), &(int){20}, 4);
    succeeds(svc_call(guest, "divide", &value, 1, &value));
    assert(value.type == SVC_I32 && value.as.i32 == 5);
    value = number(0);
    fails(svc_call(guest, "divide", &value, 1, NULL), SVC_ERROR_TRAP, "in divide at plugin.c:6");
    fails(svc_call(guest, "weigh", &value, 1, NULL), SVC_ERROR_USAGE, "signature");
    fails(svc_call(guest, "divide", &(svc_value){99, {0}}, 1, NULL), SVC_ERROR_USAGE, "no type");

    fails(svc_allocate(guest, 2 << 20, &address), SVC_ERROR_USAGE, "full");
    succeeds(svc_allocate(guest, 6, &address));
    strcpy(svc_memory_write(svc_instance_memory(guest), address, 6), "hello");
    assert(memcmp(svc_memory_read(svc_instance_memory(guest), address + 1, 4), "ello", 4) == 0);
    assert(!svc_memory_read(svc_instance_memory(guest), address, -1) && !svc_memory_write(svc_instance_memory(guest), 0, 1));
    succeeds(svc_call(guest, "weigh", &(svc_value){SVC_I64, {.i64 = address}}, 1, &value));
    assert(value.type == SVC_F64 && value.as.f64 == 2.5 && calls == 1);
    fails(svc_call(guest, "weigh", &(svc_value){SVC_I64, {.i64 = 0}}, 1, NULL), SVC_ERROR_TRAP, "that is no string");
    succeeds(svc_deallocate(guest, address));

    svc_error *error = svc_call(guest, "leave", NULL, 0, NULL);
    assert(svc_error_status(error) == 7);
    fails(error, SVC_ERROR_EXIT, "status 7");
    svc_instance_free(guest);

    svc_config_set_fuel(config, -1);
    svc_config_set_timeout(config, 20);
    svc_config_use_jit(config);
    svc_config_inherit(config);
    succeeds(svc_instance_new(module, config, &guest));
    svc_config_free(config);
    svc_module_free(module);
    fails(svc_call(guest, "spin", NULL, 0, NULL), SVC_ERROR_TIMEOUT, "out of time");
    svc_instance_free(guest);
}

static void test_program(void) {
    svc_compiler *compiler = svc_compiler_new();
    svc_config *config = svc_config_new();
    svc_module *module;
    size_t size;
    int status;
    svc_compiler_add_source(compiler, "main.c",
        "#include <stdio.h>\nint main(int count, char **words) {"
        "printf(\"%s %c %d\", words[0], getchar(), !!fopen(\"test.c\", \"r\")); fopen(\"new\", \"w\"); perror(0); return 3; }");
    succeeds(svc_compile(compiler, &module));
    svc_config_add_argument(config, "name");
    svc_config_set_input(config, "x", 1);
    svc_config_add_folder(config, ".", 1);
    succeeds(svc_instance_new(module, config, &guest));
    succeeds(svc_run(guest, &status));
    assert(status == 3 && strcmp(svc_take_output(guest, 1, &size), "name x 1") == 0 && size == 8);
    assert(strcmp(svc_take_output(guest, 2, NULL), "Read-only file system\n") == 0);
    svc_instance_free(guest);
    svc_config_add_folder(config, "missing", 0);
    fails(svc_instance_new(module, config, &guest), SVC_ERROR_USAGE, "cannot grant the folder missing");
    svc_config_free(config);
    svc_module_free(module);
    svc_compiler_free(compiler);
    svc_instance_free(NULL);
}

int main(void) {
    test_calls();
    test_program();
}
